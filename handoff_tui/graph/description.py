"""What the graph holds: as it is meant, and as it is found by looking."""

from dataclasses import dataclass

from handoff_tui.graph.store import Store

RECORD = "id ref at seq text author session"
NODES = {
    "Role": ("id name aliases", "The person is 'you'; 'coordinator' sends notices."),
    "Session": (
        "id state branch worktree started_at ended_at",
        "state: working, idle, waiting, paused or ended.",
    ),
    "Request": ("outcome origin", "A prompt. origin: person, command, peer or system."),
    "Edit": ("path op tool patch branch inferred", "One change to one file."),
    "File": ("path", "Relative to the repository's root."),
    "Commit": ("sha subject at", "Only those that hold a recorded edit."),
    "Decision": (
        "kind reason topic files valid_to closed_by closed_how closed_why",
        "kind: decision or convention. It stands while valid_to IS NULL. "
        "closed_how: replaced or retracted.",
    ),
    "Need": (
        "status resolution closed_at closed_by",
        "Its author waits for the role that it is FOR. "
        "status: open, resolved, declined or withdrawn.",
    ),
    "Message": (
        "kind status",
        "kind 'message' is written on purpose; other kinds are automatic. "
        "status: queued or delivered.",
    ),
    "Passage": (
        "source",
        "Sentences that were said; it has no seq and is no :Record. "
        "source: prompt, plan, remark, closing, commit or comment.",
    ),
    "Entity": ("name type aliases", "A topic, file, identifier or other thing that records name."),
}
"""Each label, the properties that it has whenever they apply, and what they mean."""

EDGES = (
    ("Role", "RAN", "Session"),
    ("Session", "CONTINUES", "Session"),
    ("Session", "RECEIVED", "Request"),
    ("Request", "CAUSED", "Edit"),
    ("Edit", "TOUCHED", "File"),
    ("Commit", "CONTAINS", "Edit"),
    ("File", "RENAMED_TO", "File"),
    ("Request", "READ", "File"),
    ("Request", "LED_TO", "Decision"),
    ("Decision", "AFFECTS", "File"),
    ("Decision", "SUPERSEDES", "Decision"),
    ("Decision", "ABOUT", "Entity"),
    ("Decision", "FOR", "Role"),
    ("Request", "SAID", "Passage"),
    ("Passage", "AFFECTS", "File"),
    ("Request", "RAISED", "Need"),
    ("Need", "FOR", "Role"),
    ("Need", "RESOLVED_BY", "Request"),
    ("Role", "AUTHORED", "Decision"),
    ("Role", "AUTHORED", "Need"),
    ("Role", "AUTHORED", "Message"),
    ("Message", "TO {state}", "Role"),
    ("Message", "REPLIES_TO", "Record"),
    ("Message", "CITES", "Record"),
    ("Session", "LEARNED {at, via, epoch}", "Record"),
    ("Session", "LEARNED", "Passage"),
    ("Record", "MENTIONS", "Entity"),
    ("Entity", "FACT {relation, valid_from, valid_to, source}", "Entity"),
)
SEARCH_PROPERTIES = frozenset(
    {"vector", "terms", "details", "place", "stale", "uncut", "words", "meaning"}
)
"""Large, or of no use to a reader."""
_BOOKKEEPING = SEARCH_PROPERTIES | frozenset(
    "length unread extracted keys stems spoken apart pid pid_started tmux_socket transcript agents "  # noqa: SIM905
    "cursor unconfirmed wakes reminded_at reminded_turn in_turn epoch unquoted compacted_at "
    "queued closed_in number "
    "position outdated unexplained facts "
    "serial owes round landed_round drop_sent team unheard_turns rewound company".split()
)
_INTERNAL_LABELS = ("Meta", "Record", "Gist", "Briefing", "Forgotten", "Closing", "Branch")
_SAMPLE = 200


@dataclass(frozen=True)
class Label:
    name: str
    count: int
    properties: list[str]
    note: str


def labels(store: Store) -> list[Label]:
    """The real graph's labels, with the properties meant for each and those seen on it."""
    real = [name for (name,) in store.db.read("CALL db.labels()")]
    found = []
    for name in [*(n for n in NODES if n in real), *(n for n in real if n not in NODES)]:
        if name in _INTERNAL_LABELS or not name.isidentifier():
            continue
        meant, note = NODES.get(name, ("", ""))
        sample = f"MATCH (n:{name}) WITH n LIMIT {_SAMPLE} UNWIND keys(n) AS k RETURN DISTINCT k"
        seen = {key for (key,) in store.db.read(sample)} - _BOOKKEEPING
        seen -= set(RECORD.split()) if "ref" in seen else set()
        count = store.db.read(f"MATCH (n:{name}) RETURN count(n)")[0][0]
        found.append(Label(name, count, [*dict.fromkeys([*meant.split(), *sorted(seen)])], note))
    return found


def edges(store: Store) -> list[tuple[str, str, str]]:
    """The edges that are meant, then any other type that the real graph has."""
    known = {kind.split()[0] for _, kind, _ in EDGES} | {"TOLD"}
    others = [
        (start or "", kind, end or "")
        for (kind,) in store.db.read("CALL db.relationshipTypes()")
        if kind not in known and kind.isidentifier()
        for start, end in store.db.read(
            f"MATCH (a)-[:{kind}]->(b) RETURN labels(a)[0], labels(b)[0] LIMIT 1"
        )
    ]
    return [*EDGES, *others]
