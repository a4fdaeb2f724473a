"""The team: a card for each role, and under the cards a lane for each edge between them."""

from collections.abc import Sequence

from rich.text import Text

from handoff_tui.protocol.shapes import Tie
from handoff_tui.records import COORDINATOR, PERSON
from handoff_tui.text import count
from handoff_tui.ui.drawing.marks import mood_of, name
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, Spot, fit, flat, press, spread, wrap
from handoff_tui.ui.state import Role, Team

_NARROWEST, _WITH_BODY, _WIDEST = 19, 29, 44
_LINES = {"need": "━", "message": "─"}
_COLOURS = {"need": "yellow", "message": "blue"}
_TIES_SHOWN = 60


def draw(sheet: Sheet, team: Team, chosen: str, only: str = "") -> None:
    if not team.roles and not team.link:
        return sheet.hint(
            "No session yet." if team.known else "Starting the hub…",
            Text.assemble(("Run ", MUTED), "claude -n backend", (" in this repository, or", MUTED)),
            press("n", "starts a role in tmux."),
        )
    roles = [role for role in team.roles if role.name.startswith(tuple(only.split()) or "")]
    own = [role for role in roles if not role.person]
    live = [role for role in own if role.live]
    room = sheet.width // _NARROWEST
    # Ended roles give up their cards before the live ones must.
    carded = own if len(own) <= room else live if len(live) <= room else []
    names = {role.name for role in roles}
    ties = [t for t in team.ties if t.kind in _LINES and names & {t.source, t.target}][:_TIES_SHOWN]
    if carded:
        width = min(sheet.width // len(carded), _WIDEST)
        margin = (sheet.width - width * len(carded)) // 2
        centres = {r.name: margin + n * width + width // 2 for n, r in enumerate(carded)}
        _cards(sheet, team, carded, width, margin, chosen)
        ties = _lanes(sheet, team, ties, centres, width)
    _rows(sheet, team, [role for role in own if role not in carded])
    _people(sheet, team, roles)
    if ties:
        sheet.gap()
    for tie in ties:
        line, colour = _LINES[tie.kind], _colour(tie)
        edge = (f" {line} {_labels(team, tie)[sheet.width < 60]} {line}▶ ", colour)
        sheet.row(_key(tie), tie, name(team, tie.source), edge, name(team, tie.target))
    return None if roles or not team.roles else sheet.hint("No role matches the filter.")


def legend() -> Text:
    return Text("  ").join(
        Text.assemble((line * 2, _COLOURS[kind]), (f" {kind}", MUTED))
        for kind, line in _LINES.items()
    )


def _cards(
    sheet: Sheet, team: Team, roles: Sequence[Role], width: int, margin: int, chosen: str
) -> None:
    cards = [_card(team, role, width - 1, role.id == chosen) for role in roles]
    for lines in zip(*cards, strict=True):
        sheet.add(" " * margin, Text(" ").join(lines))
    for number, role in enumerate(roles):
        x = margin + number * width
        sheet.spots.append(Spot(role.id, role, 0, x, width - 1, len(cards[0]), shaded=False))


def _card(team: Team, role: Role, width: int, chosen: bool) -> list[Text]:
    mood, inner = mood_of(role), width - 4
    colour = team.colour(role.name) if role.live else MUTED
    edge = "yellow" if role.state == "waiting" else colour if chosen else FAINT
    corners, flat_line, side, tee = ("┏┓┗┛", "━", "┃", "┯") if chosen else ("╭╮╰╯", "─", "│", "┬")
    about = (
        flat(role.about) or "no request yet",
        MUTED if role.state == "idle" and not role.unseen else "none",
    )
    if width >= _WITH_BODY - 1:
        text = [*wrap(inner - 7, about, most=2), Text()]
        body = [
            Text.assemble(("╭─┴─╮  ", colour), _state(team, role, inner - 7)),
            Text.assemble(("┤", colour), (mood.face, "bold"), ("├  ", colour), text[0]),
            Text.assemble(("╰┬─┬╯  ", colour), text[1]),
        ]
    else:
        face = Text.assemble(("[", colour), (mood.face, "bold"), ("] ", colour))
        text = [*wrap(inner, about, most=2), Text()]
        body = [face + _state(team, role, inner - 6), *text[:2]]

    def rule(length: int, label: tuple[str, str]) -> Text:
        line = Text.assemble((flat_line, edge), (f" {label[0]} " * bool(label[0]), label[1]))
        line.truncate(length, overflow="ellipsis")
        return line.append(flat_line * (length - line.cell_len), edge)

    half = (width + 1) // 2 - 1
    tag = "scripted" if role.scripted else flat(role.branch)
    mail = f"✉ {role.queued}{' held' * bool(role.not_woken)}" if role.queued else ""
    notes = (
        (mail, "yellow") if mail else ("no wake" * (role.live and role.waking == "never"), MUTED)
    )
    notes = ("≠ conflict", "bold red") if team.conflicts_of(role) else notes
    tag = tag.removeprefix("handoff/") if len(tag) + 3 > half else tag
    foot = (rule(half, (tag, MUTED)), (tee, edge), rule(width - 3 - half, notes))
    client = f" {_client(team, role)} {flat_line}" if team.is_mixed else ""
    title = name(team, role.name) if role.live else (role.name, MUTED)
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


def _client(team: Team, role: Role) -> str:
    return role.client.partition("-")[0] if team.is_mixed else ""


def _state(team: Team, role: Role, width: int) -> Text:
    mood, age = mood_of(role), team.age(role.state_at)
    label = mood.label if len(mood.label) <= width else role.state.upper()
    state = Text.assemble((label, f"{mood.colour} reverse" if label.isupper() else mood.colour))
    return state.append(f" {age}", MUTED) if len(label) + len(age) < width else state


def _people(sheet: Sheet, team: Team, roles: Sequence[Role]) -> None:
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
            sheet.add(
                fit(sheet.width, Text.assemble((person["name"], "bold"), (f"  {note}", MUTED)))
            )
            _rows(sheet, team, theirs)


def _rows(sheet: Sheet, team: Team, roles: Sequence[Role]) -> None:
    """One line each, in two columns where there is room."""
    columns = 2 if sheet.width >= 96 and len(roles) > 8 else 1
    width = sheet.width // columns
    longest = min(max((Text(role.name).cell_len for role in roles), default=0), 20)
    for first in range(0, len(roles), columns):
        cells = []
        for number, role in enumerate(roles[first : first + columns]):
            face = (f"[{mood_of(role).face}] ", team.colour(role.name) if role.live else MUTED)
            state = fit(12, _state(team, role, 11))
            left = (face, fit(longest, name(team, role.name)), " ", state, flat(role.about))
            notes = [
                ("≠ " * bool(team.conflicts_of(role)), "bold red"),
                (f"✉ {role.queued} " * bool(role.queued), "yellow"),
                (f"{_client(team, role)} ".lstrip(), MUTED),
            ]
            cells.append(spread(width, left, notes))
            sheet.spots.append(Spot(role.id, role, len(sheet.lines), number * width, width))
        sheet.add(*cells)


def _lanes(
    sheet: Sheet, team: Team, ties: Sequence[Tie], centres: dict[str, int], width: int
) -> list[Tie]:
    """Edges share a line where they do not touch. Returns those that have no two ends here."""
    lanes: list[list[tuple[int, str, Tie]]] = []
    left_over = []
    for tie in ties:
        if not (arrow := _arrow(team, tie, centres, width)):
            left_over.append(tie)
            continue
        x, text = arrow
        for lane in lanes:
            if all(x >= start + len(other) or start >= x + len(text) for start, other, _ in lane):
                lane.append((x, text, tie))
                break
        else:
            lanes.append([(x, text, tie)])
    for lane in lanes:
        cells = ["│" if x in centres.values() else " " for x in range(sheet.width)]
        for x, text, _ in lane:
            cells[x : x + len(text)] = text
        line = Text("".join(cells))
        for role, x in centres.items():
            if cells[x] == "│":
                line.stylize(f"dim {team.colour(role)}", x, x + 1)
        for x, text, tie in lane:
            line.stylize(_colour(tie), x, x + len(text))
            sheet.spots.append(Spot(_key(tie), tie, len(sheet.lines), x, len(text)))
        sheet.add(line)
    return left_over


def _arrow(team: Team, tie: Tie, centres: dict[str, int], width: int) -> tuple[int, str] | None:
    line, labels = _LINES[tie.kind], _labels(team, tie)
    start, end = centres.get(tie.source), centres.get(tie.target)
    if start is not None and end is not None and start != end:
        room = abs(end - start) - 2
        label = next((text for text in labels if len(text) + 4 <= room), labels[-1])
        shaft = f" {label} ".center(room, line)
        return min(start, end) + 1, f"{shaft}▶" if start < end else f"◀{shaft}"
    # The person and the coordinator have no card: their edges are stubs.
    number, room = len(tie.refs), width // 2 - 1
    if end is not None and tie.source in (PERSON, COORDINATOR):
        glyph = {"need": "▲", "message": "✉"}[tie.kind]
        notices = (f"⚑ {count(number, 'notice')}", f"⚑ {number}")
        stubs = (f"you {glyph} {number}", "you") if tie.source == PERSON else notices
        text = next((s for s in stubs if len(s) + 3 <= room), stubs[-1]) + f" {line}▶"
        return end - len(text), text
    if start is not None and tie.target == PERSON:
        return start + 1, f"{line}▶ you {number}"[:room]
    return None


def _labels(team: Team, tie: Tie) -> tuple[str, str]:
    """A long and a short one."""
    number = len(tie.refs)
    if tie.kind == "need":
        end = team.age(tie.at) if tie.pending else "✓"
        return f"need {tie.refs[0]} {end}", f"{tie.refs[0]} {end}"
    queued = f", {tie.pending} queued" if tie.pending else ""
    return count(number, "message") + queued, f"✉ {number}"


def _colour(tie: Tie) -> str:
    return MUTED if tie.kind == "need" and not tie.pending else _COLOURS[tie.kind]


def _key(tie: Tie) -> str:
    return tie.refs[0] if tie.kind == "need" else f"{tie.kind} {tie.source} {tie.target}"
