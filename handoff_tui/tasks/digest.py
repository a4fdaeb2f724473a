"""What the person has missed: who is stuck, what is ready, what landed and what was decided."""

from collections.abc import Sequence

from handoff_tui.events import now
from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.notices import Notice
from handoff_tui.protocol.reading_calls import RoleState
from handoff_tui.protocol.task_calls import Digest, DigestLine
from handoff_tui.records import PERSON, Decision
from handoff_tui.sessions import assignments, task_requests
from handoff_tui.sessions.roles import ensure
from handoff_tui.settings import Settings
from handoff_tui.tasks.task_wording import STUCK, progress, trouble
from handoff_tui.text import one_line

_DECISIONS_READ = 200
_LINES = 20


def gather(store: Store, roles: Sequence[RoleState], since: int) -> Digest:
    """Whoever is stuck or has work to land is listed for as long as that lasts."""
    stuck = [_line(role, trouble(role)) for role in roles if role["attention"] in STUCK]
    ready = [_line(role, _outcome(role)) for role in roles if _is_ready(role, since)]
    landed = [
        DigestLine(
            role=store.name_of(role),
            task=task_requests.title(task_requests.first(store, role, finished_too=True)),
            text=f"in {task.landed_in}",
        )
        for role, task in assignments.every(store).items()
        if task.landed_at > since
    ]
    decided = [
        DigestLine(
            role=d.role,
            task="",
            text=f"{d.ref} {one_line(d.text, 200)}"
            + f" Why: {one_line(d.reason, 200)}" * bool(d.reason),
        )
        for d in reversed(reads.latest(store, Decision, _DECISIONS_READ))
        if d.at > since and not (d.closed or d.imported)
    ]
    parts = {"Stuck": stuck, "Ready": ready, "Landed": landed, "Decided": decided}
    text = "\n".join(line for title, lines in parts.items() for line in _section(title, lines))
    return Digest(since=since, stuck=stuck, ready=ready, landed=landed, decided=decided, text=text)


def is_due(store: Store, settings: Settings, at: int) -> bool:
    """Once a period has passed since the first thing that no digest has covered."""
    after = int(store.meta.get("digest_seq", 0))
    first = reads.first_work_after(store, after) if after < store.seq else None
    return first is not None and at - first >= settings.digest_minutes * 60_000


def post(mailbox: Mailbox, roles: Sequence[RoleState]) -> None:
    """On the lane. It covers what is new since the last one, or since the person looked."""
    store = mailbox.store
    since = max(int(store.meta.get(key, 0)) for key in ("digest_at", "digest_looked_at"))
    if text := gather(store, roles, since)["text"]:
        once = ("digest", str(store.meta.get("digest_seq", 0)))
        mailbox.notify(ensure(store, PERSON).id, Notice.DIGEST, once, summary=text)
    store.set_meta(digest_seq=store.seq, digest_at=now())


def _is_ready(role: RoleState, since: int) -> bool:
    git = role["git"]
    if role["attention"] in STUCK or role["state"] == "working" or (git and git["landed"]):
        return False
    has_answered = role["attention"] == "finished" and role["state_at"] > since
    return has_answered or bool(
        git and git["files"] and (git["ahead"] or git["base"] != role["branch"])
    )


def _outcome(role: RoleState) -> str:
    return " ".join(filter(None, [role["answer"], progress(role) and f"({progress(role)})"]))


def _line(role: RoleState, text: str) -> DigestLine:
    return DigestLine(role=role["name"], task=role["task"], text=text)


def _section(title: str, lines: list[DigestLine]) -> list[str]:
    shown = []
    for line in lines[-_LINES:]:
        task = f" ({one_line(line['task'], 60)})" if line["task"] else ""
        shown.append(f"  {line['role']}{task}: {line['text']}")
    more = [f"  and {len(lines) - _LINES:,} earlier"] * (len(lines) > _LINES)
    return [title, *shown, *more] if lines else []
