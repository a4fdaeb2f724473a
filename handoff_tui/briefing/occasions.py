"""What a session is told at its start, at a prompt, after a tool call, and when it asks."""

from collections.abc import Callable, Sequence

from handoff_tui import wording
from handoff_tui.briefing import in_hand, news
from handoff_tui.briefing.telling import Telling
from handoff_tui.clients import known
from handoff_tui.events import WRITTEN_TEXT_LIMIT, now
from handoff_tui.graph import learned, reads, sessions
from handoff_tui.graph.store import Role
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member, Roster

_DECISIONS_AT_START = 8
_UNASKED_DECISIONS = 3
_FILES_LOOKED_UP = 30
_TEAMMATES_SHOWN = 10
_ROLES_AT_A_READ = 5
_FILES_AT_A_READ = 10
_DAY = 86_400_000


def at_start(roster: Roster, member: Member, budget: int) -> Telling:
    store, session = member.store, member.session
    telling = Telling(member, "start", budget, cursor=store.seq)
    telling.heading = f"[handoff] Your role is {member.name}. {wording.FRAME}"
    telling.add(_teammates(roster, member))
    telling.company = [other.session.role for other in roster.beside(member)]
    in_hand.add(telling)
    rules = news.add_whole(telling, reads.conventions(store, session.role))
    corrections = news.add_corrections(telling)
    needs = news.add_needs(telling, reads.open_needs(store, recipient=session.role))
    standing = [d for d in _weightiest_decisions(member) if not telling.knows(d)]
    decisions = news.add_whole(telling, standing[:_DECISIONS_AT_START])
    decisions += len(standing[_DECISIONS_AT_START:])
    if member.files:  # it was resumed or compacted
        edits = _add_changes(telling, only=member.files)
    else:
        edits = learned.count_edits(store, session.role, session.cursor)
    news.close_with_rest(
        telling,
        convention=rules,
        correction=corrections,
        need=needs,
        decision=decisions,
        edit=edits,
    )
    if len(telling.lines) == 1:  # it quotes nobody
        telling.heading = telling.heading.removesuffix(f" {wording.FRAME}")
    return telling


def at_prompt(
    member: Member, mailbox: Mailbox, relevant: Callable[[], list[Record]], budget: int
) -> Telling:
    store, session = member.store, member.session
    telling = Telling(member, "prompt", budget, cursor=store.seq)
    messages = news.add_messages(telling, mailbox)
    corrections = news.add_owed(telling)
    needs = news.add_needs(telling, reads.open_needs(store, recipient=session.role))
    rules = news.add_whole(telling, reads.conventions(store, session.role))
    edits, fresh = 0, []
    if session.cursor < store.seq:
        edits = _add_changes(telling, only=member.files)
        fresh = learned.new_decisions(store, session.role, session.cursor)
    on_its_files = [d for d in fresh if member.files.intersection(d.files)]
    wanted = [d for d in (*on_its_files, *relevant()) if d.recipient in ("", session.role)]
    news.add_whole(telling, wanted)
    if member.may_have_rewound:
        news.add_again(telling, wanted)
    if len(unasked := [d for d in fresh if not telling.knows(d)]) <= _UNASKED_DECISIONS:
        news.add_whole(telling, unasked)
    decisions = len({d.id for d in (*fresh, *wanted) if not telling.knows(d)})
    if not telling.lines:  # a count alone is not worth a briefing
        decisions = edits = 0
    news.close_with_rest(
        telling,
        message=messages,
        correction=corrections,
        need=needs,
        convention=rules,
        decision=decisions,
        edit=edits,
    )
    return telling


def after_tool(
    member: Member, mailbox: Mailbox, agent: str, read: str | Sequence[str], budget: int
) -> Telling:
    paths = list(filter(None, [read] if isinstance(read, str) else read))
    telling = Telling(member, "read" if paths else "tool", budget, agent)
    news.add_messages(telling, mailbox)
    news.add_owed(telling)
    news.add_needs(telling, [r for r in news.pending_mail(telling, mailbox) if r.kind == "need"])
    return with_reads(telling, paths)


def with_reads(telling: Telling, paths: Sequence[str]) -> Telling:
    """Add what stands behind the files that it has just read."""
    member, left = telling.member, 0
    for path in paths[:_FILES_AT_A_READ]:
        edits = news.untold_changes(telling, path, since=now() - 30 * _DAY)
        left += sum(not news.add_change(telling, edit) for edit in edits[:_ROLES_AT_A_READ])
        left += len(edits[_ROLES_AT_A_READ:])
        named = reads.decisions_on(member.store, [path], 3)
        news.add_whole(telling, named + reads.decisions_shaping(member.store, path, 2))
    if telling.lines:
        news.close_with_rest(telling, edit=left)
    return telling


def on_request(member: Member, mailbox: Mailbox, agent: str, about: Role | None) -> Telling:
    """`catch_up`: all that briefings left out, or one role's recent work. Calling again goes on."""
    store, session = member.store, member.session
    telling = Telling(member, "catch_up", known.named(session.client).hooks.context_limit, agent)
    messages = news.add_messages(telling, mailbox)
    corrections = news.add_owed(telling)
    needs = 0
    for record in reads.open_needs(store, recipient=session.role):
        if about and record.author != about.id:
            continue
        if not telling.add(wording.need(record, WRITTEN_TEXT_LIMIT), record):
            needs += 1
        elif record.queued and not agent:
            telling.mail.append(record)
    standing = [d for d in reads.latest(store, "decision", 500) if not d.closed]
    if about:
        _add_work_of(telling, about)
        standing = [d for d in standing if d.author == about.id]
        for record in standing[:3]:  # asked for by name, so worth repeating
            telling.add(wording.whole(member.placed(record)), record)
    standing = [d for d in standing if d.recipient in ("", session.role)]
    decisions = news.add_whole(telling, standing)
    edits = _add_changes(telling, after=0, by=about)
    news.close_with_rest(
        telling,
        message=messages,
        correction=corrections,
        need=needs,
        decision=decisions,
        edit=edits,
    )
    return telling


def _add_changes(
    telling: Telling, only: set[str] | None = None, after: int | None = None, by: Role | None = None
) -> int:
    """Changes by other roles, file by file. Returns the number of edits left out."""
    store, session = telling.member.store, telling.member.session
    left, lookups = 0, 0
    for changed in learned.changed_files(
        store, session.role, session.cursor if after is None else after
    ):
        if (only is not None and changed.path not in only) or lookups >= _FILES_LOOKED_UP:
            left += changed.edits
            continue
        edits = [
            e for e in news.untold_changes(telling, changed.path) if not by or e.author == by.id
        ]
        edits = [e for e in edits if after is not None or e.seq > session.cursor]
        lookups += bool(edits)
        if not all(news.add_change(telling, edit) for edit in edits):
            left, lookups = left + changed.edits, _FILES_LOOKED_UP
    return left


def _teammates(roster: Roster, member: Member) -> str:
    others = [other for other in roster.members.values() if other is not member]
    described = []
    for other in others[:_TEAMMATES_SHOWN]:
        session = other.session
        shared = session.worktree == member.session.worktree
        apart = f"in {wording.checkout(session.worktree)} on {session.branch or 'no branch'}"
        place = "in this checkout" if shared else apart
        described.append(f"{wording.who(other.name)} ({session.state}, {place})")
    if len(others) > len(described):
        described.append(f"{len(others) - len(described)} more")
    here = f"Also here: {'; '.join(described)}." if others else ""
    told = " ".join(filter(None, [here, _on_other_machines(member)]))
    return told or "No other session is running now."


def _on_other_machines(member: Member) -> str:
    mates = list(member.store.teammates.items())
    described = [
        f"{wording.who(member.store.name_of(role))} "
        f"({mate.state}, on {wording.name(mate.branch) if mate.branch else 'no branch'})"
        for role, mate in mates[:_TEAMMATES_SHOWN]
    ]
    if len(mates) > len(described):
        described.append(f"{len(mates) - len(described)} more")
    return f"On other machines: {'; '.join(described)}." if mates else ""


def _weightiest_decisions(member: Member) -> list[Record]:
    """First those made beside a need that it owes, then those on its files, then the newest."""
    store, session = member.store, member.session
    owed = {n.request for n in reads.open_needs(store, recipient=session.role) if n.request}
    last = session if session.intent else sessions.latest_with_work(store, session.role)
    files = sessions.files_seen(store, last.id) if last else set()
    found = {d.id: d for d in reads.latest(store, "decision", 200) if not d.closed}
    found |= {d.id: d for d in reads.decisions_on(store, sorted(files)[:200])}
    return sorted(
        (d for d in found.values() if d.subkind == "decision"),
        key=lambda d: (bool(d.dropped_at), d.request not in owed, files.isdisjoint(d.files), -d.at),
    )


def _add_work_of(telling: Telling, role: Role) -> None:
    store = telling.member.store
    if last := sessions.latest_of(store, role.id):
        place = f"{last.worktree} on {last.branch or 'no branch'}"
        telling.add(f"{role.name} is {last.state}, in {place}.")
    for request in reads.log(store, 3, before=now() + 1, author=role.id, kind="request"):
        if line := wording.request(request, with_outcome=True):
            telling.add(line)
