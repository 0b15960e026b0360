"""Questions about the rows: their groups, and whether groups differ or columns are related."""
