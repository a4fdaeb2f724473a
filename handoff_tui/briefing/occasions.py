"""What a session is told, and when. This table is all of it.

Each source adds what the session does not know, in this order, while it fits. Most add nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

from handoff_tui.briefing import catch_up, corrections, in_hand, lines, mail, past, peers
from handoff_tui.briefing.telling import AtHand, Cue, Telling
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings


class Occasion(NamedTuple):
    budget: str
    """The setting that limits its characters, mail aside. With none, the client's limit holds."""
    sources: tuple[Callable[[Telling], None], ...]


_AT_A_READ = (
    peers.changes_to_files_read,
    past.decisions_on_files_read,
    past.passages_on_files_read,
)

OCCASIONS = {
    # A session starts, resumes, or has lost its context to /clear or compaction.
    "start": Occasion(
        "start_budget",
        (
            peers.who_is_here,
            in_hand.its_work,
            past.rules,
            corrections.owed,
            mail.open_needs,
            peers.recent_decisions,
            peers.changes_while_away,
        ),
    ),
    "prompt": Occasion(
        "prompt_budget",
        (
            mail.messages,
            corrections.owed,
            mail.open_needs,
            past.rules,
            peers.changes_to_its_files,
            peers.reasons_given_since,
            past.decisions_on_the_request,
            peers.new_decisions,
            past.passages_on_the_request,
            peers.newcomers,
        ),
    ),
    # After any tool call. The sources for files have work only if it read some.
    "tool": Occasion(
        "prompt_budget",
        (
            mail.messages,
            corrections.owed,
            mail.new_needs,
            lines.after_the_edit,
            peers.reasons_given_since,
            *_AT_A_READ,
            peers.newcomers,
        ),
    ),
    # Before an edit. The first three hold it once; a commit's reason is only told.
    "edit": Occasion(
        "prompt_budget",
        (mail.branch_change, peers.unheard_changes, lines.decided, lines.committed),
    ),
    # The session calls `catch_up`, for all that briefings left out.
    "catch_up": Occasion(
        "",
        (mail.messages, corrections.owed, catch_up.needs, catch_up.decisions, catch_up.changes),
    ),
}


def compose(at_hand: AtHand, member: Member, settings: Settings, cue: Cue) -> Telling:
    """On the lane."""
    budget, sources = OCCASIONS[cue.occasion]
    if cue.occasion == "prompt" and cue.read:  # it attaches files
        sources += _AT_A_READ
    room = getattr(settings, budget) if budget else member.client.hooks.context_limit
    if member.missed_its_start and cue.occasion in ("prompt", "tool") and not cue.agent:
        sources, room = OCCASIONS["start"].sources + sources, room + settings.start_budget
        member.missed_its_start = False
    via = "read" if cue.read and cue.occasion == "tool" else cue.occasion
    telling = Telling(at_hand, member, settings, cue, via, room)
    if cue.occasion in ("start", "prompt"):
        telling.cursor = member.store.seq
    for source in sources:
        source(telling)
    telling.close()
    if via == "start" and len(telling.lines) == 1:  # it quotes nobody
        telling.heading = telling.heading.partition(". ")[0] + "."
    return telling
