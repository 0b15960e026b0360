"""The pages beside the data and the kernel, and the grids of views on them."""
