"""Past and live sessions by title, and each one turn by turn."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from handoff_tui.errors import HandoffError
from handoff_tui.graph import sessions, turns
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.prose.pastes import gist
from handoff_tui.protocol.calls import pack, pack_all
from handoff_tui.protocol.reviewing_calls import Listed, Replay, Turn
from handoff_tui.records import Request
from handoff_tui.shortening import unmarked
from handoff_tui.text import check_query, one_line

_MOST_REQUESTS = 1_000
_WORDS_IN_A_TITLE = 3


def listing(
    store: Store, words: str = "", limit: int = 0, roles: Sequence[str] = ()
) -> list[Listed]:
    check_query(words)
    ids, wanted = turns.session_ids(store, roles=roles), set(words.lower().split())
    if not wanted:
        return described(store, ids[: limit or None])
    said = {key: set(found) for key, found in turns.saying(store, ids, sorted(wanted))}

    def missing(each: Listed) -> set[str]:
        shown = f"{each['title']} @{each['role']} {each['branch']} {each['client']}".lower()
        return {w for w in wanted if w not in shown and not each["id"].startswith(w)}

    found = [each for each in described(store, ids) if missing(each) <= said.get(each["id"], set())]
    return sorted(found, key=lambda each: bool(missing(each)))[: limit or None]


def find(store: Store, typed: str) -> Listed:
    if not (typed := typed.strip()[:200]):
        raise HandoffError("Name a session. `handoff sessions` lists their ids.")
    ids = turns.session_ids(store, typed) or turns.session_ids(store, typed.lower())
    if typed in ids or len(ids) == 1:
        return described(store, [typed if typed in ids else ids[0]])[0]
    problem = f"{len(ids)} sessions start with" if ids else "There is no session"
    raise HandoffError(f"{problem} {one_line(typed, 40)!r}. `handoff sessions` lists their ids.")


def first_prompts(store: Store, role: str) -> list[str]:
    """How each of the role's conversations began."""
    openings = turns.openings(store, turns.sessions_of(store, role))
    return [first[0] for _, _, first in openings if first]


def described(store: Store, ids: Sequence[str]) -> list[Listed]:
    openings = {key: (number, first) for key, number, first in turns.openings(store, ids)}
    stored = {session.id: session for session in sessions.by_ids(store, ids)}
    return [
        _listed(store, stored[key], *openings.get(key, (0, []))) for key in ids if key in stored
    ]


def replay(store: Store, typed: str, first: int = 0, last: int = 0) -> Replay:
    session = find(store, typed)
    limit = min(first or last or _MOST_REQUESTS, _MOST_REQUESTS)
    requests = turns.requests(store, session["id"], limit, latest=not first)
    ids = [request.id for request in requests]
    paths, decisions = {row[0]: row[1] for row in turns.paths(store, ids)}, defaultdict(list)
    for decision in turns.decisions(store, ids):
        decisions[decision.request].append(decision)

    def turn(prompts: list[Request]) -> Turn:
        """The prompts of one turn share its closing words."""
        asked = [prompt for prompt in prompts if prompt.origin != "system"] or prompts[:1]
        outcome = next((prompt.outcome for prompt in reversed(prompts) if prompt.outcome), "")
        return {
            "request": pack(asked[0], outcome=outcome),
            "also": [prompt.text for prompt in asked[1:]],
            "decisions": pack_all(d for prompt in prompts for d in decisions[prompt.id]),
            "paths": list(dict.fromkeys(p for r in prompts for p in paths.get(r.id, ()))),
        }

    return {
        "session": session,
        "turns": [turn(list(same)) for _, same in groupby(requests, lambda r: r.turn or r.id)],
        "left_out": session["requests"] - len(requests),
    }


def _listed(store: Store, session: Session, requests: int, first: list[str]) -> Listed:
    role = store.roles.get(session.role)
    name = role.name if role else ""
    # A live session's own name is mostly its role's, which says nothing of this conversation.
    own = session.title if session.imported or not name.startswith(session.title.lower()) else ""
    telling = [text for text in first if len(text.split()) >= _WORDS_IN_A_TITLE]
    opening = unmarked(gist(next(iter(telling or first), "")))
    return {
        "id": session.id,
        "role": name,
        "client": session.client,
        "title": one_line(own or session.summary or opening or name, 100),
        "branch": session.branch,
        "started_at": session.started_at,
        "state": session.state,
        "last_at": session.last_at,
        "worktree": session.worktree,
        "requests": requests,
        "imported": session.imported,
        "resumable": bool(requests or not session.process.transcript),
    }
