"""Which of a client's arguments hold for its later starts too."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from handoff_tui.clients import known
from handoff_tui.protocol import reviewing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import lineup
from handoff_tui.tasks.lineup import Seat

_COMPARED = 200


def lasting(hub: HubClient, seat: Seat) -> list[str]:
    prompts = hub.run(reviewing_calls.first_prompts(role=seat.role)) if seat.arguments else []
    return without_opening(
        seat.arguments, prompts, known.named(seat.client).launcher.opening_options
    )


def of_last(hub: HubClient, client: str) -> list[str]:
    """Those of the last role that was started in that client."""
    alike = [seat for seat in lineup.load(hub.project) if seat.client == client]
    return lasting(hub, alike[-1]) if alike else []


def without_opening(
    arguments: Sequence[str], prompts: Collection[str], options: Collection[str]
) -> list[str]:
    """Only the client knows which word is a prompt, so it is the one that came back as a prompt.

    One that has not arrived yet stays, and is sent the next time.
    """
    sent = {_start_of(prompt) for prompt in prompts}
    kept = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_value = before in options and not word.startswith("-")
        if not (is_value or word.partition("=")[0] in options or _start_of(word) in sent):
            kept.append(word)
    return kept


def without_secrets(seat: Seat) -> Seat:
    if not seat.arguments:
        return seat
    from handoff_tui.redaction.redact import redact  # slow to load

    line = " ".join(seat.arguments)
    return seat if redact(line) == line else replace(seat, arguments=[])


def _start_of(text: str) -> str:
    return " ".join(text.strip()[:_COMPARED].split())
