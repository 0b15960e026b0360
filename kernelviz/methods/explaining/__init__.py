"""What a fit is made of, why two rows are alike, and which new rows are unusual."""
