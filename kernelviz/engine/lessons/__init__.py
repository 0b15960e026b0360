"""Requests for the Theory and Neural pages."""
