"""Choosing a kernel's parameters, and its form, by evidence."""
