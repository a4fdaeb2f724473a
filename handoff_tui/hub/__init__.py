"""The project's background process, and its client."""
