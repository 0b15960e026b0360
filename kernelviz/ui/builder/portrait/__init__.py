"""The picture of the kernel itself, under its cards."""
