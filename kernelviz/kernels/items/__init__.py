"""Kernels on things that are not vectors: strings, sets, graphs, and the rows of a matrix."""
