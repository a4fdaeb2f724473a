"""An answer with all that it rests on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from handoff_tui.history import answers
from handoff_tui.protocol.asking_calls import Answered
from handoff_tui.protocol.calls import pack_all
from handoff_tui.records import Record


@dataclass(frozen=True, kw_only=True)
class Answer:
    answer: str
    via: Literal["saved", "model", "search", "live", "stand-in", "records"]
    cypher: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    cut: bool = False
    ms: float = 0.0
    sources: list[Record] = field(default_factory=list)
    note: str = ""
    """Why the model had no part in it. The answer says so too."""

    def as_reply(self) -> Answered:
        return cast(Answered, vars(self) | {"sources": pack_all(self.sources)})


def listing(records: Iterable[Record]) -> str:
    return "\n".join(answers.search({"hits": pack_all(records), "note": ""}))
