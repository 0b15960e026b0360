"""Ways to solve with K + λI and to find its eigenpairs, and the choice between them."""
