"""The models that can be fitted to a target."""
