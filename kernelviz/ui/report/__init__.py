"""The HTML report. Its pictures are the window's own views."""
