"""The questions asked on this screen, and their answers. Home and the Ask page both show them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from handoff_tui.clients.known import environment
from handoff_tui.protocol import asking_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.records import Record, record_from
from handoff_tui.ui.link import Link, harmless

BLANK = re.compile(r"\b[A-Z]{4,}\b")
"""What the person fills in, in a saved question."""
_KEPT = 50
# In capitals a clause's word is enough. In lower case it could be English, so more must follow.
_CYPHER = re.compile(
    r"\s*(?://|/\*|(?:MATCH|OPTIONAL|RETURN|WITH|UNWIND|CALL|CREATE|MERGE|LOAD|DROP|CYPHER)\b"
    r"|(?i:(?:optional\s+)?(?:match|create|merge)\s*(?:\w+\s*=\s*\w*)?\("
    r"|call\s+\w+\.\w|unwind\s+(?:\[|\w+\()|return\s+[\d'\"\[]|load\s+csv\s+(?:from|with)))"
)


@dataclass(eq=False)
class Exchange:
    question: str
    step: str = ""
    """What is being done for it; empty once it is answered."""
    answer: str = ""
    error: str = ""
    via: str = ""
    cypher: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    cut: bool = False
    ms: float = 0.0
    sources: list[Record] = field(default_factory=list)


class Questions:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.history: list[Exchange] = []
        self.current: Exchange | None = None
        self.saved: list[str] = []
        self.listeners: list[Callable[[], object]] = []
        self._running: tuple[Exchange, HubClient] | None = None

    def load_saved(self) -> None:
        def take(saved: list[str]) -> None:
            self.saved = saved
            self._tell()

        if not self.saved:
            self._link.get(self, asking_calls.saved_questions(), take)

    def complete(self, typed: str) -> list[str]:
        ready = (BLANK.split(question)[0] for question in self.saved)
        return list(dict.fromkeys(q for q in ready if q.lower().startswith(typed.lower())))

    def show(self, exchange: Exchange) -> None:
        self.current = exchange
        self._tell()

    def ask(self, question: str, *, is_cypher: bool = False) -> None:
        """Words, `@role words`, or Cypher. A question that is still running is given up."""
        self.cancel()
        is_cypher = is_cypher or bool(_CYPHER.match(question))
        exchange = Exchange(question, "Asking", cypher=question if is_cypher else "")
        client = HubClient(self._link.client.project)  # its own, since cancelling ends a client
        self._running = exchange, client
        self.history = [*(e for e in self.history[-_KEPT:] if e.question != question), exchange]
        self.show(exchange)

        def run() -> asking_calls.Rows | asking_calls.Answered:
            if is_cypher:
                return client.run(asking_calls.cypher(query=question))
            role, _, rest = (
                question[1:].partition(" ") if question[0] == "@" else ("", "", question)
            )
            return client.run(
                asking_calls.ask(question=rest, role=role.rstrip(":,"), environment=environment()),
                progress,
            )

        def progress(step: dict[str, str]) -> None:
            self._link.later(self._progressed, exchange, harmless(step))

        self._link.work(run, partial(self._answered, exchange), partial(self._failed, exchange))

    def cancel(self) -> bool:
        if not self._running or not self._running[0].step:
            return False
        exchange, client = self._running
        client.cancel()
        self._failed(exchange, "Cancelled.")
        return True

    def _progressed(self, exchange: Exchange, step: dict[str, str]) -> None:
        if exchange.step:
            exchange.step, exchange.cypher = step["step"], step.get("cypher", exchange.cypher)
            self._tell()

    def _answered(self, exchange: Exchange, found: dict[str, Any]) -> None:
        if not exchange.step:
            return
        exchange.step, exchange.via = "", found.get("via", "")
        exchange.answer = found.get("answer", "")
        exchange.cypher = found.get("cypher") or exchange.cypher
        exchange.columns, exchange.cut, exchange.ms = found["columns"], found["cut"], found["ms"]
        exchange.rows = [[*row.values()] if isinstance(row, dict) else row for row in found["rows"]]
        exchange.sources = [record_from(source) for source in found.get("sources", ())]
        self._tell()

    def _failed(self, exchange: Exchange, error: str) -> None:
        if exchange.step:
            exchange.step, exchange.error = "", error
            self._tell()

    def _tell(self) -> None:
        for listener in self.listeners:
            listener()
