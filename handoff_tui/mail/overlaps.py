"""Several roles edit one file: each gets one notice of it, which names all the others."""

from handoff_tui import wording
from handoff_tui.briefing import quotations
from handoff_tui.graph import reads
from handoff_tui.history.standing import Standing
from handoff_tui.mail.mailbox import Mailbox, notice_id
from handoff_tui.reasons.explanation import reason_for
from handoff_tui.records import Record
from handoff_tui.settings import Settings

_MINUTE = 60_000
_QUEUED = 5  # a formatter run over many shared files should not bury the mailbox
_WITH_REASONS = 2


def note_overlap(
    mailbox: Mailbox, edit: Record, settings: Settings, branches: Standing | None = None
) -> None:
    """Only a role that is new to the file makes news. Later edits are told as any change is."""
    store, period = mailbox.store, max(int(settings.overlap_minutes * _MINUTE), 1)
    recent = reads.edits_by_others(store, edit.path, "", edit.at - period)
    latest: dict[str, Record] = {}
    for each in (each for each in recent if not each.dropped_at):
        latest.setdefault(each.author, each)
    is_first = not any(e.author == edit.author and e.seq < edit.seq for e in recent)
    if len(latest) < 2 or edit.only_comments or not is_first:
        return
    reasons = {e.author: reason_for(store, e) for e in [*latest.values()][: _WITH_REASONS + 1]}
    seen_from = (branches or Standing(store)).seen_from
    number = edit.at // period

    def ids(role: str) -> list[str]:
        return [notice_id(role, ("overlap", edit.path, str(n))) for n in (number - 1, number)]

    sent = reads.by_ids(store, [each for role in latest for each in ids(role)])
    told = {notice.recipient for notice in sent if edit.at - notice.at < period}
    for role, mine in latest.items():
        others = [each for each in latest.values() if each is not mine]
        names = [wording.who(each.role) for each in others]
        parts = [
            f"{', '.join(['You', *names[:-1]])} and {names[-1]} "
            f"{'all' if names[1:] else 'both'} edited {wording.name(edit.path)}."
        ]
        cites: list[str] = []
        for theirs in others[:_WITH_REASONS]:
            request, decisions = reasons[theirs.author]
            standing = [d for d in decisions if not d.closed][:1]
            theirs, *standing = (
                seen_from(mine.worktree, mine.branch, r) for r in (theirs, *standing)
            )
            parts += [
                wording.change(theirs, mine.branch, mine.worktree),
                wording.request(request, with_outcome=False) if request else "",
                quotations.accepted(store, request) if request and not decisions else "",
                wording.outcome(request) if request and not decisions else "",
                *(f"Why: {wording.whole(d)}" for d in standing),
            ]
            cites += [theirs.id, *(d.id for d in standing)]
        text = " ".join(filter(None, parts))
        waiting = [r for r in mailbox.waiting_for(role) if r.subkind == "overlap"]
        if unread := [notice for notice in waiting if notice.id in ids(role)]:
            mailbox.reword(unread[-1], text, tuple(cites))
        elif role not in told and len(waiting) < _QUEUED:
            once = ("overlap", edit.path, str(number))
            mailbox.notify(role, text, once=once, cites=tuple(cites), subkind="overlap")
