"""Requests for the questions about a table. The window, the exports and Python share them."""
