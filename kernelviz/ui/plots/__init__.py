"""The parts from which the views draw."""
