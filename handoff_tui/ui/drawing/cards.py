"""The team: a card for each role, and under the cards a lane for each edge between them."""

from collections.abc import Sequence

from rich.text import Text

from handoff_tui.ui.drawing import edges
from handoff_tui.ui.drawing.marks import mood_of, name
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, Spot, fit, flat, press, spread, wrap
from handoff_tui.ui.state import Role, Team

_NARROWEST, _WITH_BODY, _WIDEST = 19, 29, 44
_TIES_SHOWN = 60


def draw(sheet: Sheet, team: Team, chosen: str, only: str = "") -> None:
    if not team.roles and not team.link:
        nobody = "No session is running." if team.titles else "No session yet."
        return sheet.hint(
            nobody if team.known else "Starting the hub…",
            Text.assemble(("Run ", MUTED), team.naming_example, (" in this repository, or", MUTED)),
            press("n", "starts a role in tmux."),
        )
    roles = [role for role in team.roles if role.name.startswith(tuple(only.split()) or "")]
    own = [role for role in roles if not role.person]
    live = [role for role in own if role.live]
    room = sheet.width // _NARROWEST
    # Ended roles give up their cards before the live ones must.
    carded = own if len(own) <= room else live if len(live) <= room else []
    names = {role.name for role in roles}
    ties = [t for t in team.ties if t.kind in edges.LINES and names & {t.source, t.target}][
        :_TIES_SHOWN
    ]
    if carded:
        width = min(sheet.width // len(carded), _WIDEST)
        margin = (sheet.width - width * len(carded)) // 2
        centres = {r.name: margin + n * width + width // 2 for n, r in enumerate(carded)}
        _cards(sheet, team, carded, width, margin, chosen)
        ties = edges.lanes(sheet, team, ties, centres, width)
    _rows(sheet, team, [role for role in own if role not in carded])
    _people(sheet, team, roles)
    if ties:
        sheet.gap()
    edges.rows(sheet, team, ties)
    return None if roles or not team.roles else sheet.hint("No role matches the filter.")


def legend() -> Text:
    return Text("  ").join(
        Text.assemble((line * 2, edges.COLOURS[kind]), (f" {kind}", MUTED))
        for kind, line in edges.LINES.items()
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
    clash = "≠ conflict" if width - 3 - half > 12 else "≠ clash"
    notes = (clash, "bold red") if team.conflicts_of(role) else notes
    if len(tag) + 3 > half:
        tag = "script" if role.scripted else tag.removeprefix("handoff/")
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
