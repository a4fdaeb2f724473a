"""What callers can ask of the hub, and its background jobs. Every module here is loaded."""
