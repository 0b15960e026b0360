"""How good a fit is on rows that it has not seen."""
