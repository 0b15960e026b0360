"""Requests for what the window draws."""
