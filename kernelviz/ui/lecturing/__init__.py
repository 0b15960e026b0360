"""Making a lecture, and showing the window to a room."""
