"""The theory of kernels, computed: each identity by two independent routes."""
