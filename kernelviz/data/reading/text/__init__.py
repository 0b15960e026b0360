"""The layout of text and sheets: separators, titles, headings, rows and footers."""
