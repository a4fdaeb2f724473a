"""Several roles edit one file: each gets one notice of it, which names all the others."""

from handoff_tui import wording
from handoff_tui.graph import reads
from handoff_tui.mail.mailbox import Mailbox, notice_id
from handoff_tui.mail.notices import Notice
from handoff_tui.records import Edit, Message, only
from handoff_tui.settings import Settings

_MINUTE = 60_000
_QUEUED = 5  # a formatter run over many shared files should not bury the mailbox
_WITH_REASONS = 2


def note_overlap(mailbox: Mailbox, edit: Edit, settings: Settings) -> None:
    """Only a role that is new to the file makes news. Later edits are told as any change is."""
    store, period = mailbox.store, max(int(settings.overlap_minutes * _MINUTE), 1)
    if not reads.may_have_other_editors(store, edit.path, edit.author, edit.at - period):
        return
    recent = reads.edits_by_others(store, edit.path, "", edit.at - period)
    latest: dict[str, Edit] = {}
    for each in (each for each in recent if not each.dropped_at):
        latest.setdefault(each.author, each)
    is_first = not any(e.author == edit.author and e.seq < edit.seq for e in recent)
    if len(latest) < 2 or edit.only_comments or not is_first:
        return
    number = edit.at // period

    def ids(role: str) -> list[str]:
        return [notice_id(role, ("overlap", edit.path, str(n))) for n in (number - 1, number)]

    sent = reads.by_ids(store, [each for role in latest for each in ids(role)])
    told = {notice.recipient for notice in sent if edit.at - notice.at < period}
    for role, mine in latest.items():
        others = [each for each in latest.values() if each is not mine]
        *rest, last = (each.author for each in others)
        notice = Notice.ALL_EDITED if rest else Notice.BOTH_EDITED
        facts = {"others": " ".join(rest), "last": last, "path": wording.name(edit.path)}
        cites = tuple(each.id for each in others[:_WITH_REASONS])
        waiting = [r for r in only(Message, mailbox.waiting_for(role)) if r.subkind == "overlap"]
        if unread := [each for each in waiting if each.id in ids(role)]:
            mailbox.restate(unread[-1], notice, cites, **facts)
        elif role not in told and len(waiting) < _QUEUED:
            once = ("overlap", edit.path, str(number))
            mailbox.notify(role, notice, once, cites, **facts)
