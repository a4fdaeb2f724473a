"""What a change can touch, beside the team's states. Adding a record touches its kind."""

from handoff_tui.records import KINDS

BRIEFINGS = "briefing"
OUTCOMES = "outcome"
MAIL = "mail"
"""Something was delivered, or queued again."""
CLOSINGS = "closing"
"""A decision or a need was closed."""
KNOWLEDGE = "knowledge"
NOTES = "note"
"""A note was confirmed or muted, or the slow loop has moved on."""
ROLES = "role"
"""A role came or went."""
CONFLICTS = "conflict"
"""Live branches came to conflict, or no longer do."""
LANDINGS = "landing"
TASKS = "task"
"""A role's changes, check or flag."""
TEAM = "team"
"""The link to the team's server changed its state, or a teammate did."""
EVERYTHING = "everything"
"""What was there may have changed too, as after `forget` or `rename`."""

RECORDS = frozenset(KINDS)
ALL = RECORDS | {BRIEFINGS, OUTCOMES, MAIL, CLOSINGS, KNOWLEDGE, NOTES, ROLES}
