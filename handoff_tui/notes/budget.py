"""What the background may spend on a model: the day's cap, the count of tokens, and pauses."""

import time
from dataclasses import dataclass

from handoff_tui.clients.model import Model
from handoff_tui.clients.model_errors import Malformed, NoModel, UsageLimit
from handoff_tui.clients.model_replies import ModelReply, Schema
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.protocol import topics
from handoff_tui.redaction.intake import captured

_PAUSE = 30 * 60_000  # where nothing says when a limit or a failed login will be over
_OUTAGE = 3  # failures in a row


class Paused(HandoffError):
    """No call can be made for now. The text was not at fault."""


@dataclass
class Budget:
    """Notes and facts share it. It is kept in the graph, so a restart frees no calls."""

    store: Store
    lane: Lane
    worked_at: int = 0
    """When a call last gave a usable reply."""
    _failures: int = 0

    def today(self, counted: str) -> int:
        """`calls`, `tokens`, or `fact_calls`, which are among the calls."""
        is_today = self.store.meta.get("model_day") == time.strftime("%Y-%m-%d")
        return int(self.store.meta.get(f"model_{counted}", 0)) if is_today else 0

    def paused_until(self, client: str) -> int:
        until = int(self.store.meta.get(_pause_of(client), 0))
        return until if until > now() else 0

    @property
    def problem(self) -> str:
        """Why the last call failed."""
        return str(self.store.meta.get("model_problem", ""))

    def ask(
        self, model: Model, system: str, prompt: str, schema: Schema, also: str = ""
    ) -> ModelReply:
        """Off the lane. A call is counted beforehand, so that a crash cannot make it free."""
        counted = ("calls", *filter(None, [also]))
        self.lane(self._take, model.settings.notes_calls_per_day, counted)
        try:
            reply = model.ask(system, prompt, schema)
        except (UsageLimit, NoModel) as error:
            until = (error.resets_at if isinstance(error, UsageLimit) else 0) or now() + _PAUSE
            self.lane(self._add, dict.fromkeys(counted, -1), str(error), model.client, until)
            raise Paused(str(error)) from error
        except HandoffError as error:
            self._failures += not model.cancelled()
            spent = {"tokens": error.tokens} if isinstance(error, Malformed) else {}
            problem = "" if model.cancelled() else str(error)
            until = now() + _PAUSE if self._failures >= _OUTAGE else 0
            self.lane(self._add, spent, problem, model.client, until)
            raise
        self._failures, self.worked_at = 0, now()
        self.lane(self._add, {"tokens": reply.tokens}, "", model.client)
        return reply

    def _take(self, cap: int, counted: tuple[str, ...]) -> None:
        if self.today("calls") >= cap:
            raise Paused(
                f"Today's {cap} calls are spent. It goes on tomorrow, or when you raise the "
                "setting `notes_calls_per_day`."
            )
        self._add(dict.fromkeys(counted, 1), self.problem)

    def _add(
        self, more: dict[str, int], problem: str, client: str | None = None, until: int = 0
    ) -> None:
        values: dict[str, object] = {
            f"model_{name}": max(self.today(name) + more.get(name, 0), 0)
            for name in ("calls", "tokens", "fact_calls")
        }
        values |= {} if client is None else {_pause_of(client): until}
        day = time.strftime("%Y-%m-%d")
        self.store.set_meta(**values, model_day=day, model_problem=captured(problem, 600))
        self.store.touch(topics.NOTES)


def _pause_of(client: str) -> str:
    return f"model_paused_{client.replace('-', '_')}"
