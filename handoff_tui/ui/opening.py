"""The reader that opens for each kind of selection."""

from functools import partial

from rich.text import Text

from handoff_tui.protocol import reviewing_calls, searching_calls, showing_calls, task_calls
from handoff_tui.protocol.calls import Call, Packed
from handoff_tui.protocol.shapes import Briefing, Entry, Node, Tie
from handoff_tui.records import Record, record_from
from handoff_tui.ui import keys, live_pane
from handoff_tui.ui.desk import Desk, Query, ref_of, role_of
from handoff_tui.ui.dialogs import Reader
from handoff_tui.ui.drawing import origins, record_lines, turn_lines
from handoff_tui.ui.drawing.marks import mood_of, name
from handoff_tui.ui.drawing.sheet import KEY, MUTED, Sheet, fit, flat, press
from handoff_tui.ui.state import Role
from handoff_tui.ui.widgets import turn_view

_DECIDED = 40
_TIES = {
    "message": "Messages from {0} to {1}",
    "learned": "What {1} learned from {0}",
}


def reader_for(desk: Desk, subject: object) -> Reader | None:
    team, reader = desk.team, partial(Reader, desk, subject=subject)
    if ref := ref_of(subject):
        request = showing_calls.record_in_full(ref=ref)
        return reader(ref, lambda sheet, shown: record_lines.whole(sheet, team, shown), request)
    match subject:
        case Role():
            return preview(desk, subject)
        case Tie():
            title = _TIES[subject.kind].format(subject.source, subject.target)
            return reader(
                title, partial(_listing, desk), showing_calls.records_by_ref(refs=subject.refs)
            )
        case Node(label="Role" | "Session") if role := team.find(role_of(subject)):
            return preview(desk, role)
        case Node(label="File"):
            return why(desk, subject.key)
        case Briefing(id=key) | Entry(key=key) | Node(label="Briefing", key=key):
            return reader(
                "Briefing", partial(_briefing, desk), showing_calls.briefing_text(briefing=key)
            )
        case dict():
            return Reader(desk, "Row", lambda sheet, _: _row(sheet, subject))
    return None


def preview(desk: Desk, role: Role) -> Reader:
    def capture() -> tuple[list[Text], reviewing_calls.Replay | None]:
        if role.live and role.pane:
            return live_pane.lines_of(role), None
        return [], desk.link.client.run(
            reviewing_calls.replay(id=role.session, last=turn_view.TURNS)
        )

    def draw(sheet: Sheet, found: tuple[list[Text], reviewing_calls.Replay | None]) -> None:
        (screen, replay), now = found, desk.team.find(role.name) or role
        mood, age = mood_of(now), desk.team.age(now.since)
        state = (f"  {mood.label}", mood.colour), (f" for {age}", MUTED)
        sheet.add(f"[{mood.face}] ", name(desk.team, now.name), *state)
        queued = f"{now.queued} queued{now.not_woken and f'; not woken: {now.not_woken}'}"
        for label, text in (
            ("stuck", "" if replay else now.attention_detail),
            ("why", "" if now.is_stuck else now.detail),
            ("on", "" if replay else now.title),
            ("mail", queued if now.queued else ""),
            ("client", f"{now.client}{', which cannot be woken' * (now.waking == 'never')}"),
            ("branch", now.branch),
            ("folder", now.worktree),
        ):
            if text:
                sheet.paragraph(text, lead=(f"{label:<7}", MUTED), most=3)
        if replay:
            sheet.gap()
            turn_view.last_turns(sheet, desk.team, now, replay)
        sheet.heading(f"Pane {now.pane}" if screen else "Pane")
        absent = "This session is scripted." if now.scripted else "This session is not in tmux."
        absent = "This session is on another machine." if now.person else absent
        sheet.paragraph(
            press("V", "passes your keys to it.")
            if screen
            else (absent if now.live else "This session has ended.", MUTED)
        )
        for line in screen:
            sheet.add(line)

    return Reader(desk, role.name, draw, capture, subject=role, every=1)


def inbox(desk: Desk) -> Reader:
    def draw(sheet: Sheet, found: list[Packed[Record]]) -> None:
        shown = [mail | {"status": "unread" if mail["queued"] else ""} for mail in found]
        _listing(desk, sheet, [Packed(mail) for mail in shown], empty="Nobody has written.")

    reader = Reader(desk, "Your mail", draw, showing_calls.mail_for_person())
    reader.reloads = True
    return reader


def search(desk: Desk, query: str) -> Reader:
    def draw(sheet: Sheet, found: searching_calls.Found) -> None:
        if found["note"]:
            sheet.paragraph((found["note"], "yellow"))
        if found["hits"]:
            origins.hits(sheet, desk.team, found)
        else:
            _listing(desk, sheet, [], empty="Nothing matches.")

    return Reader(desk, f"Search: {query}", draw, searching_calls.search(query=query, limit=30))


def why(desk: Desk, path: str) -> Reader:
    request = searching_calls.why(path=path)
    return Reader(
        desk, f"Why {path}", lambda sheet, found: origins.why(sheet, desk.team, found), request
    )


def replay(desk: Desk, session: str) -> Reader:
    request = reviewing_calls.replay(id=session)
    return Reader(desk, "Replay", lambda s, found: turn_lines.replay(s, desk.team, found), request)


def pull_request(desk: Desk, role: str, base: str) -> Reader:
    request = searching_calls.pull_request(role=role, base=base)
    return Reader(desk, "Pull request", origins.description, request)


def digest(desk: Desk) -> Reader:
    def draw(sheet: Sheet, found: task_calls.Digest) -> None:
        team = desk.team
        for title, colour, lines in (
            ("Stuck", "yellow", found["stuck"]),
            ("Ready", "cyan", found["ready"]),
            ("Landed", "green", found["landed"]),
            ("Decided", "green", found["decided"][-_DECIDED:]),
        ):
            if lines:
                sheet.heading((title, f"bold {colour}"))
            for line in lines:
                start, who = len(sheet.lines), name(team, line["role"])
                sheet.add(who, "  ", flat(line["task"]))
                sheet.paragraph((line["text"], MUTED), lead="  ", most=4)
                ref = line["text"].partition(" ")[0]
                subject = (
                    Node("Record", ref, ref) if title == "Decided" else team.find(line["role"])
                )
                sheet.mark(f"{title} {start}", subject, start)
        if not found["text"]:
            sheet.hint("Nothing since you last looked.", "Nobody is stuck, and nothing is ready.")

    return Reader(desk, "Digest", draw, task_calls.digest())


def notice(desk: Desk, text: str) -> Reader:
    return Reader(desk, "Notice", lambda sheet, _: sheet.paragraph(text))


def cypher_behind(desk: Desk, page: Call[object]) -> Reader:
    def draw(sheet: Sheet, queries: list[str]) -> None:
        from handoff_tui.ui.drawing import code

        sheet.paragraph(("What the hub just ran for this page. Enter runs one on Ask.", MUTED))
        for query in map(code.by_clause, queries):
            sheet.gap()
            start = len(sheet.lines)
            sheet.paragraph(code.cypher(query), most=14)
            sheet.mark(query, Query(query), start)

    request = showing_calls.queries_behind(name=page.method, parameters=page.parameters)
    return Reader(desk, "Cypher", draw, request)


def help_for(desk: Desk, page: str, commands: dict[str, str]) -> Reader:
    def draw(sheet: Sheet, _: None) -> None:
        def table(title: str, rows: dict[str, str], width: int) -> None:
            sheet.heading(title)
            for key, does in rows.items():
                if len(key) >= min(width, sheet.width // 2):
                    sheet.add((key, KEY))
                    key = ""
                sheet.paragraph(does, lead=fit(min(width, sheet.width // 2), Text(key, KEY)))

        for scope in dict.fromkeys((page, *keys.SCOPES)):
            rows = {" ".join(key.shown): key.help for key in keys.KEYS[scope]}
            table(keys.SCOPES[scope], rows, 17)
            if scope == "everywhere":
                table("Commands, after :", commands, 24)

    return Reader(desk, "Help", draw)


def _listing(desk: Desk, sheet: Sheet, found: list[Packed[Record]], empty: str = "") -> None:
    record_lines.listing(sheet, desk.team, map(record_from, found))
    if not found:
        sheet.hint(empty or "These records are no longer stored.")


def _briefing(desk: Desk, sheet: Sheet, told: Packed[Briefing]) -> None:
    record_lines.briefing(sheet, desk.team, Briefing.from_json(told))


def _row(sheet: Sheet, row: dict[str, str]) -> None:
    for column, value in row.items():
        sheet.heading(column)
        sheet.paragraph(value)
