"""A prompt or a search as something to look decisions and passages up by."""

from dataclasses import dataclass, field, replace

from handoff_tui.prose import languages, pastes
from handoff_tui.prose.terms import terms
from handoff_tui.recall.embeddings import Embedder, Vectors
from handoff_tui.recall.packing import hashed

_WORDED_CHARACTERS = 1_000
_MOST_TERMS = 40
_SMALL_TALK = frozenset(
    terms(
        "thanks thank thx ty cheers ok okay k yes yeah yep yup nope sure right fine good great "
        "nice cool perfect awesome excellent lovely brilliant wonderful lgtm looks sounds seems "
        "go going ahead continue carry proceed keep next done stop wait hold try retry hi hello "
        "hey bye morning sorry lot much many well work works job makes sense got see agreed "
        "alright appreciate appreciated exactly correct finish resume left anyway hmm oh ah wow "
        "really think know thing things one way really still now today back get need want like"
    )
)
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


@dataclass(frozen=True)
class Query:
    request: str = ""
    """The person's own words, without what they pasted."""
    hashes: list[int] = field(default_factory=list)
    subjects: int = 0
    """How many of its words name a subject. None do in "yes", "go on" or "commit and push"."""
    is_foreign: bool = False
    is_mostly_pasted: bool = False
    vector: Vectors | None = None

    @classmethod
    def of_prompt(cls, prompt: str) -> "Query":
        request = pastes.request_in(prompt)[:_WORDED_CHARACTERS]
        is_foreign = languages.is_foreign(request)
        found = languages.foreign_terms(request) if is_foreign else terms(request)
        stems = [stem for stem in dict.fromkeys(found) if stem not in _SMALL_TALK][:_MOST_TERMS]
        subjects = sum(len(s) > 1 and not s.isdigit() and s not in _ROUTINE for s in stems)
        is_mostly_pasted = len(prompt) > 2 * len(request) + 200
        return cls(request, hashed(stems), subjects, is_foreign, is_mostly_pasted)

    @classmethod
    def of_search(cls, text: str) -> "Query":
        stems = list(dict.fromkeys(terms(text[:_WORDED_CHARACTERS])))[:_MOST_TERMS]
        return cls(text, hashed(stems), len(stems), languages.is_foreign(text))

    def with_meaning(self, embedder: Embedder | None) -> "Query":
        return replace(self, vector=embedder.of_prompt(self.request)) if embedder else self
