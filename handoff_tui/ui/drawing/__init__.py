"""Plain functions from data and a width to lines of text. No widgets, no hub."""
