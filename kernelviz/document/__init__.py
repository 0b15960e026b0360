"""The immutable state of the work, its edits, and undo."""
