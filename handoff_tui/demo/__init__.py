"""Three scripted sessions that build a small shop."""
