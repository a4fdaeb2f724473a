"""Before an edit: why the very lines that it changes are there."""

import os
from concurrent.futures import Future

from handoff_tui import locate, wording
from handoff_tui.briefing import items
from handoff_tui.briefing.telling import Telling
from handoff_tui.git.head import commit_of
from handoff_tui.graph import commits
from handoff_tui.notes.steering import is_muted_commit
from handoff_tui.reasons import commit_reasons, decided_lines
from handoff_tui.reasons.commit_reasons import Histories, History
from handoff_tui.sessions.roster import Intent

_FILES_CHECKED = 10
_COMMITS_FOR_A_REQUEST = 2


def history_of(histories: Histories, root: str, path: str) -> Future[History] | None:
    """Have it read, if it is not yet. Nothing for a file outside the project."""
    checkout = locate.find_checkout(root) if root and not os.path.isabs(path) else None
    return histories.of(os.path.join(root, path), commit_of(checkout)) if checkout else None


def decided(telling: Telling) -> None:
    """A recorded decision holds the edit once. A note is only told."""
    for intent in telling.cue.edits[:_FILES_CHECKED]:
        _add_decisions(telling, intent)


def committed(telling: Telling) -> None:
    for intent in telling.cue.edits[:_FILES_CHECKED]:
        if intent.patch and not _is_heard(telling):
            _defer(telling, intent)
        elif intent.path not in telling.explained:
            _add_commit(telling, intent)


def after_the_edit(telling: Telling) -> None:
    """For edits made before git had answered, or in a client that hears nothing before a tool."""
    if not telling.agent:
        intents, telling.member.unanswered = telling.member.unanswered, []
        for intent in intents:
            _add_decisions(telling, intent)
            if intent.path not in telling.explained:
                _add_commit(telling, intent)


def _is_heard(telling: Telling) -> bool:
    return telling.cue.occasion != "edit" or telling.hold or telling.client.hooks.hears_before_tools


def _defer(telling: Telling, intent: Intent) -> None:
    telling.member.unanswered = [*telling.member.unanswered[1 - _FILES_CHECKED :], intent]


def _add_decisions(telling: Telling, intent: Intent) -> None:
    store, session = telling.store, telling.member.session
    for decision, edits in decided_lines.undone_by(store, session.id, intent.path, intent.change):
        if not items.may_tell(telling, decision):
            continue
        telling.explained.add(intent.path)
        is_new = not telling.knows(decision)
        if telling.may_hold and not decision.drawn and not any(map(telling.knows, edits)):
            telling.hold_if_allowed()
            is_new = decision.id not in telling.lessons
            telling.lessons |= {edit.id: "hold" for edit in edits}
        if is_new and _is_heard(telling):
            said = items.decision(telling, decision)
            telling.add(
                f"Lines that you edit in {wording.name(intent.path)} are there for {said}", decision
            )


def _add_commit(telling: Telling, intent: Intent) -> None:
    member, task = telling.member, telling.member.task
    if task.commits_told >= _COMMITS_FOR_A_REQUEST or not intent.patch:
        return
    history = history_of(telling.at_hand.histories, intent.root, intent.path)
    if not history:
        return
    if not history.done():
        _defer(telling, intent)
        return
    if history.cancelled() or history.exception() or not history.result():
        return
    request = task.query.request if task.query else ""
    found = commit_reasons.reason_for(history.result(), intent.change, request)
    if not found or is_muted_commit(telling.store, sha := found.commit.sha):
        return
    if sha in member.known_to(telling.agent) or sha in telling.commits:
        return
    if any(
        edit.session == member.session.id for edit in commits.contained_in(telling.store, [sha])
    ):
        return
    path, said = wording.name(intent.path), wording.commit(found.commit)
    what = "puts back what was taken out by" if found.is_put_back else "changes lines from"
    if telling.add(f"Your edit of {path} {what} {said}"):
        telling.commits.append(sha)
        task.commits_told += 1
