"""Networks and attention, as kernels."""
