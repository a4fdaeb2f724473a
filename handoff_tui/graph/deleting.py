"""The one way to delete nodes."""

from handoff_tui.records import KINDS

RECORD = ":".join(("Record", *(info.label for info in KINDS.values())))


def nodes(**labels: str) -> str:
    """Clauses that delete each variable's nodes, given their labels.

    In a graph that has grown large, FalkorDB 4.16 goes on finding a deleted node under its labels,
    and then whichever node gets its id. Labels that were removed first are gone.
    """
    removed = ", ".join(f"{variable}:{label}" for variable, label in labels.items())
    return f"REMOVE {removed} DETACH DELETE {', '.join(labels)}"
