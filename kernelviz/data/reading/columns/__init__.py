"""The last stage: from raw columns to named and typed ones."""
