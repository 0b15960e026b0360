"""What the eigenpairs of a Gram matrix give: its spectrum, kernel PCA and pre-images."""
