"""What comes into the window and what leaves it: opening, saving, recovering and exporting."""
