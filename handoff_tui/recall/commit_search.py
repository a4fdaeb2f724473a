"""Finding commit messages by their words. They are git's, so only an index of them is kept."""

import threading

import numpy as np

from handoff_tui.events import STORED_TEXT_LIMIT, derive_id
from handoff_tui.git import commits
from handoff_tui.git.commits import Commit
from handoff_tui.graph import writes
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.prose.terms import terms
from handoff_tui.recall import packing, scorer
from handoff_tui.recall.documents import own_text
from handoff_tui.recall.index import Entry, Index
from handoff_tui.recall.queries import Query
from handoff_tui.recall.record_search import Hit
from handoff_tui.records import Passage
from handoff_tui.redaction.intake import captured
from handoff_tui.text import without_trailers

_MOST_COMMITS = 10_000
_WORDED_CHARACTERS = 1_500
_MESSAGE_LIMIT = 1_200
_MOST_HITS = 3
_LEAST = 0.5
_SHARE_OF_BEST = 0.75


class CommitSearch:
    """The latest commits of each checkout that is searched from. Off the lane."""

    def __init__(self, store: Store) -> None:
        self._store, self._index, self._lock = store, Index(), threading.Lock()
        self._rows: dict[str, int] = {}
        self._heads: list[str] = []

    def among(
        self, hits: list[Hit], root: str, head: str, text: str, limit: int, only: Filter
    ) -> list[Hit]:
        """The hits with the commits that match, each as a passage whose ref is its hash."""
        if not head or only.author or (only.kinds and "passage" not in only.kinds):
            return hits
        shown = " ".join(r.text for hit in hits for r in (hit.record, *hit.passages))
        found = [
            c
            for c in self._matching(root, head, Query.of_search(text), only)
            if c.subject not in shown
        ]
        forgotten = writes.known_ids(self._store, [derive_id("commit", c.sha) for c in found])
        found = [commit for commit in found if derive_id("commit", commit.sha) not in forgotten]
        # They take at most half of the list, after the best record if that has a word in common.
        first = len([hit for hit in hits[:1] if {*terms(text)} & {*terms(_said(hit))}])
        room = max(limit // 2, limit - len(hits))
        score = hits[0].score if hits else 1.0
        added = [Hit(_as_passage(commit), 0.99 * score) for commit in found[:room]]
        return [*hits[:first], *added, *hits[first:]][:limit]

    def named(self, root: str, hash: str) -> Passage | None:
        """With its whole message, from the ref that a search gave it."""
        sha = commits.resolve(root, hash)
        if not sha or writes.known_ids(self._store, [derive_id("commit", sha)]):
            return None
        return _as_passage(commits.describe(root, [sha])[0], STORED_TEXT_LIMIT)

    def _matching(self, root: str, head: str, query: Query, only: Filter) -> list[Commit]:
        with self._lock:
            self._load(root, head)
            index, shas = self._index, list(self._rows)
            among = (index.at >= only.since) & (index.at <= (only.until or index.at.max()))
            if only.paths:
                touching = commits.touching(root, only.paths[0], 1_000, follow=False)
                among &= np.isin(
                    np.arange(len(among)), [self._rows.get(c.sha, -1) for c in touching]
                )
            if not index.count or not query.hashes:
                return []
            rows, scores, _ = scorer.score(index, query, among)
            has_all = index.have_all(query.hashes, rows)
            good = has_all | (
                (scores >= _LEAST) & (scores >= _SHARE_OF_BEST * scores.max(initial=0))
            )
        return commits.describe(root, [shas[row] for row in rows[good][:_MOST_HITS]])

    def _load(self, root: str, head: str) -> None:
        if head in self._heads:
            return
        revisions = [head, *(f"^{known}" for known in self._heads)]
        entries = []
        for commit in commits.listed(root, revisions, "--no-merges", f"-n{_MOST_COMMITS}"):
            if commit.sha not in self._rows:
                row = self._rows[commit.sha] = len(self._rows)
                words = packing.pack_terms(_message(commit)[:_WORDED_CHARACTERS])
                entries.append(Entry(row, commit.sha, "", "", commit.at, "commit", "", words))
        self._index.add(entries)
        self._heads = [*self._heads[-20:], head]


def _said(hit: Hit) -> str:
    return " ".join(f"{own_text(r)} {r.detail}" for r in (hit.record, *hit.passages))


def _message(commit: Commit) -> str:
    return f"{commit.subject}\n\n{without_trailers(commit.body)}".strip()


def _as_passage(commit: Commit, limit: int = _MESSAGE_LIMIT) -> Passage:
    return Passage(
        id=commit.sha,
        ref=commit.sha[:7],
        at=commit.at,
        text=captured(_message(commit), limit),
        role=commit.author,
        source="commit",
        head=commit.sha,
    )
