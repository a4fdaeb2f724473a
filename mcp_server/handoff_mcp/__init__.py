"""The tools that sessions call."""
