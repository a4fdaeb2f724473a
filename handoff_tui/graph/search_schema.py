"""The indexes that search needs."""

DEFAULT_DIM = 384
TEXT_INDEX = (
    "CREATE FULLTEXT INDEX FOR (n:Record) ON (n.terms, n.details) "
    "OPTIONS {nostem: true, stopwords: []}"  # terms arrive stemmed
)
DROPS = (
    "DROP VECTOR INDEX FOR (n:Record) ON (n.vector)",
    "DROP FULLTEXT INDEX FOR (n:Record) ON (n.terms)",
    "DROP FULLTEXT INDEX FOR (n:Record) ON (n.details)",
)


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
    TEXT_INDEX,
    vector_index(DEFAULT_DIM),
)
