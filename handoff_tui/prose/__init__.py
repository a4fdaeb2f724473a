"""Taking text apart: sentences, terms and names. It knows nothing of the graph."""
