"""The hub's background work. Every module here is loaded, and each job gets a thread."""
