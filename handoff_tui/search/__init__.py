"""Finding records by their words and meaning."""
