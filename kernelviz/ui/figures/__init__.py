"""Views as figures for a slide or a paper, still or moving."""
