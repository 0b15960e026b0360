"""The first stage: from a path to bytes, unpacked and decoded."""
