"""The schema, and all fixed Cypher."""
