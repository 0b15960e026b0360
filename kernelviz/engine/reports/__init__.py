"""Requests for scores, verdicts and predictions, which the command line shares."""
