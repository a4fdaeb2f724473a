"""Finding what bears on a prompt, a file or a search."""
