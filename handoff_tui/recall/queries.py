"""A prompt as something to look passages up by."""

import re
from dataclasses import dataclass, replace

from handoff_tui.prose.terms import terms
from handoff_tui.recall.embeddings import Vectors
from handoff_tui.recall.packing import hashed
from handoff_tui.recall.relevance import SMALL_TALK

_WORDED_CHARACTERS = 3_000
_MOST_TERMS = 32
# Asked in every project on every day, so the history is full of it and explains nothing.
_ROUTINE = frozenset(
    terms(
        "commit push pull rebase squash amend merge stash branch main master onto pr open create "
        "description run rerun test lint linter build check fix fail pass show diff change undo "
        "option first second last write short summary summarize review ship everything remaining "
        "meeting minute hour later tomorrow yesterday pick step plan implement apply use say tell "
        "error warning force short give failure broken ci format"
    )
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+\b")


@dataclass(frozen=True)
class Query:
    hashes: list[int]
    names: list[int]
    """The hashes of the words written with a capital in mid-sentence."""
    has_subject: bool
    """False for "yes", "go on" and "commit and push"."""
    vector: Vectors | None = None

    @classmethod
    def of(cls, text: str, *, is_search: bool = False) -> "Query":
        text = text[:_WORDED_CHARACTERS]
        stems = list(dict.fromkeys(terms(text)))
        subject = set(stems) if is_search else set(stems) - SMALL_TALK - _ROUTINE
        names = (stem for name in _NAME.findall(text) for stem in terms(name)[-1:])
        has_subject = any(len(stem) > 1 and not stem.isdigit() for stem in subject)
        return cls(hashed(stems[:_MOST_TERMS]), hashed(names), has_subject)

    def meaning(self, vector: Vectors) -> "Query":
        return replace(self, vector=vector)
