"""Questions about a fit: what it is made of, what each column does, and why it predicts."""
