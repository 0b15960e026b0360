"""Learns a kernel and its noise from a table. docs/learn.md explains the method."""
