"""The kernel panel: palette, cards, formula, text and verdict."""
