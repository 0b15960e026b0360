"""What helps a newcomer: the gallery and its guide, hints, explanations and error reports."""
