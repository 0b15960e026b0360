"""Forecasts of a series, and how they would have fared."""
