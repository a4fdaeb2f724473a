"""The team: a card for each of a few roles, with lanes for their edges; or else a row for each."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from handoff_tui.records import COORDINATOR
from handoff_tui.ui.drawing import edges, task_marks
from handoff_tui.ui.drawing.marks import mood_of, name
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, Spot, fit, flat, press, spread, wrap
from handoff_tui.ui.state import Role, Snapshot

_NARROWEST, _WIDEST = 29, 48
_TIES_SHOWN = 60
_FACE, _STATE = 6, 13
_TASK = 28  # columns of facts give way before a row's task gets less than this


def draw(sheet: Sheet, team: Snapshot, chosen: str, only: str, height: int) -> None:
    """`height` is the most lines that are seen at once."""
    if not team.roles and not team.link:
        nobody = "No session is running." if team.titles else "No session yet."
        return sheet.hint(
            nobody if team.known else "Starting the hub…",
            press("n", "and a sentence start a task in a worktree of its own."),
            Text.assemble(("Or run ", MUTED), team.naming_example, (" in this repository.", MUTED)),
        )
    roles = [role for role in team.roles if role.name.startswith(tuple(only.split()) or "")]
    own = [role for role in roles if not role.person]
    active = [role for role in own if not role.is_over]
    room = sheet.width // _NARROWEST if height >= 12 else 0
    carded = own if len(own) <= room else active if len(active) <= room else []
    names = {role.name for role in roles}
    ties = [t for t in team.ties if t.kind in edges.LINES and names & {t.source, t.target}]
    ties = ties[:_TIES_SHOWN]
    if carded:
        width = min(sheet.width // len(carded), _WIDEST)
        margin = (sheet.width - width * len(carded)) // 2
        centres = {r.name: margin + n * width + width // 2 for n, r in enumerate(carded)}
        _cards(sheet, team, carded, width, margin, chosen)
        ties = edges.lanes(sheet, team, ties, centres, width)
    _rows(sheet, team, [role for role in own if role not in carded], height - len(sheet.lines))
    _people(sheet, team, roles)
    edges.rows(sheet, team, [tie for tie in ties if tie.source != COORDINATOR])
    return None if roles or not team.roles else sheet.hint("No role matches the filter.")


def legend() -> Text:
    return Text("  ").join(
        Text.assemble((line * 2, edges.COLOURS[kind]), (f" {kind}", MUTED))
        for kind, line in edges.LINES.items()
    )


def _cards(
    sheet: Sheet, team: Snapshot, roles: Sequence[Role], width: int, margin: int, chosen: str
) -> None:
    cards = [_card(team, role, width - 1, role.id == chosen) for role in roles]
    for lines in zip(*cards, strict=True):
        sheet.add(" " * margin, Text(" ").join(lines))
    for number, role in enumerate(roles):
        x = margin + number * width
        sheet.spots.append(Spot(role.id, role, 0, x, width - 1, len(cards[0]), shaded=False))


def _card(team: Snapshot, role: Role, width: int, chosen: bool) -> list[Text]:
    mood, inner = mood_of(role), width - 4
    colour = MUTED if role.is_over else team.colour(role.name)
    edge = mood.colour.removeprefix("bold ") if role.is_stuck else colour if chosen else FAINT
    corners, flat_line, side, tee = ("┏┓┗┛", "━", "┃", "┯") if chosen else ("╭╮╰╯", "─", "│", "┬")
    task = [*wrap(inner - 7, _title(role), most=2), Text()]
    news = [*wrap(inner, _news(role), most=2), Text()]
    facts = [task_marks.size_of(role), Text.assemble(task_marks.check_of(role))]
    body = [
        Text.assemble(("╭─┴─╮  ", colour), task_marks.state_of(team, role, inner - 7)),
        Text.assemble(("┤", colour), (mood.face, "bold"), ("├  ", colour), task[0]),
        Text.assemble(("╰┬─┬╯  ", colour), task[1]),
        *news[:2],
        spread(inner, [Text(" ").join(filter(None, facts))], [task_marks.context_of(role)]),
    ]

    def rule(length: int, label: tuple[str, str]) -> Text:
        line = Text.assemble((flat_line, edge), (f" {label[0]} " * bool(label[0]), label[1]))
        line.truncate(length, overflow="ellipsis")
        return line.append(flat_line * (length - line.cell_len), edge)

    half = (width + 1) // 2 - 1
    is_named_after_it = role.branch == f"handoff/{role.name}"
    tag = "scripted" if role.scripted else "worktree" if is_named_after_it else flat(role.branch)
    foot = (
        rule(half, (tag, MUTED)),
        (tee, edge),
        rule(width - 3 - half, _mail(team, role, long=True)),
    )
    client = f" {_client(team, role)} {flat_line}" if team.is_mixed else ""
    title = (role.name, MUTED) if role.is_over else name(team, role.name)
    return [
        Text.assemble(
            (corners[0], edge),
            rule(width - 2 - len(client), title),
            (client[:-1], MUTED),
            (client[-1:] + corners[1], edge),
        ),
        *(Text.assemble((side, edge), " ", fit(inner, line), " ", (side, edge)) for line in body),
        Text.assemble((corners[2], edge), *foot, (corners[3], edge)),
    ]


def _title(role: Role) -> tuple[str, str]:
    absent = "" if role.person else "no request yet"
    return flat(role.title) or absent, MUTED if role.is_over or not role.title else "none"


def _news(role: Role) -> tuple[str, str]:
    style = mood_of(role).colour.removeprefix("bold ") if role.is_stuck else MUTED
    return task_marks.news_of(role), style


def _mail(team: Snapshot, role: Role, *, long: bool = False) -> tuple[str, str]:
    """Notices alone are not worth a mark: after each landing, everybody has one."""
    senders = {tie.source for tie in team.ties if tie.pending and tie.target == role.name}
    if role.queued and (role.not_woken or senders != {COORDINATOR}):
        return f"✉ {role.queued}{' waits' * bool(role.not_woken and long)}", "yellow"
    return "no wake" * (long and role.live and role.waking == "never"), MUTED


def _client(team: Snapshot, role: Role) -> str:
    return role.client.partition("-")[0] if team.is_mixed else ""


def _people(sheet: Sheet, team: Snapshot, roles: Sequence[Role]) -> None:
    """Other machines' roles, under their person."""
    if not team.link:
        return
    if team.link["problem"]:
        sheet.paragraph((team.link["problem"], "yellow"), most=2)
    for person in team.link["people"]:
        theirs = [role for role in roles if role.person == person["name"]]
        if is_me := person["name"] == team.link["person"]:
            note = "your other machines"
        else:
            note = "online" if person["online"] else "away"
        if theirs or not is_me:
            note += "".join(f" · {b}" for b in dict.fromkeys(flat(r.branch) for r in theirs) if b)
            sheet.add((person["name"], "bold"), (f"  {note}", MUTED))
            _rows(sheet, team, theirs, 0)


def _rows(sheet: Sheet, team: Snapshot, roles: Sequence[Role], height: int) -> None:
    """Where each can have two lines, the second has its state and its news."""
    is_tall = len(roles) * 2 <= height
    names = min(max((cell_len(role.name) for role in roles), default=0), sheet.width // 4)
    names = max(names, _STATE - 1) if is_tall else min(names, sheet.width // 5)
    facts = _facts(team, roles, sheet.width - _FACE - names - _STATE - _TASK)
    for role, right in zip(roles, facts, strict=True):
        start, colour = len(sheet.lines), MUTED if role.is_over else team.colour(role.name)
        lead = (f"[{mood_of(role).face}] ", colour), fit(names, name(team, role.name)), " "
        state = fit(
            width := names if is_tall else _STATE - 1, task_marks.state_of(team, role, width)
        )
        middle = Text() if is_tall else state
        sheet.lines.append(spread(sheet.width, (*lead, middle, " ", _title(role)), [right]))
        if is_tall:
            sheet.add(" " * _FACE, state, "  ", _news(role))
        sheet.mark(role.id, role, start)


def _facts(team: Snapshot, roles: Sequence[Role], room: int) -> list[Text]:
    """In aligned columns, as many as fit."""
    rows = [
        [
            task_marks.size_of(role),
            Text.assemble(task_marks.check_of(role)),
            Text.assemble(_mail(team, role)),
            Text.assemble(task_marks.context_of(role)),
            Text(_client(team, role), MUTED),
        ]
        for role in roles
    ]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    if rows and sum(widths) + len(widths) > room:  # the words go first, and then whole columns
        for row in rows:
            row[1], row[3] = row[1][:1], row[3][len("ctx ") :]
        widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    while widths and sum(width + 1 for width in widths if width) > room + 1:
        widths.pop()
    return [
        Text(" ").join(fit(width, cell) for width, cell in zip(widths, row, strict=False) if width)
        for row in rows
    ]
