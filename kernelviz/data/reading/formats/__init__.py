"""The second stage: from bytes to raw columns, with one file for each format."""
