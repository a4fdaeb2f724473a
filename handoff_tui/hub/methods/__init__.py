"""What callers can ask of the hub. Every module here is loaded."""
