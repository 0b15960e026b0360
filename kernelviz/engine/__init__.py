"""Requests, their cache, and the background lanes that answer them. No Qt."""
