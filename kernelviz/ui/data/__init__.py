"""The data panel, and the table of selected rows."""
