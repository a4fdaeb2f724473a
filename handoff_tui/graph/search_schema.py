"""The indexes that search needs."""

DEFAULT_DIM = 384


def vector_index(dim: int) -> str:
    """A small graph of neighbours keeps a restart short."""
    return (
        "CREATE VECTOR INDEX FOR (n:Record) ON (n.vector) OPTIONS "
        f"{{dimension: {int(dim)}, similarityFunction: 'cosine', M: 12, efConstruction: 32}}"
    )


INDEXES = (
    "CREATE INDEX FOR (n:Request) ON (n.place)",
    "CREATE INDEX FOR (n:Record) ON (n.stale)",
    "CREATE INDEX FOR (n:Gist) ON (n.session)",
    "CREATE INDEX FOR (n:Gist) ON (n.number)",
    "CREATE FULLTEXT INDEX FOR (n:Record) ON (n.terms, n.details) "
    "OPTIONS {nostem: true, stopwords: []}",  # terms arrive stemmed
    vector_index(DEFAULT_DIM),
)
