"""Questions about the graph, in plain words or in Cypher."""
