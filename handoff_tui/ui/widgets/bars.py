"""The line at the top and the line at the bottom."""

from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from handoff_tui.text import count
from handoff_tui.ui.drawing.sheet import KEY, MUTED, Part, hints, spread
from handoff_tui.ui.keys import PAGES, Key
from handoff_tui.ui.state import Snapshot


class Bar(Widget):
    """One line that is drawn again only when it has changed."""

    ALLOW_SELECT = False
    _shown = Text()

    def line(self, width: int) -> Text:
        raise NotImplementedError

    def redraw(self) -> None:
        if self.size.width and self.line(self.size.width) != self._shown:
            self.refresh()

    def render(self) -> Text:
        self._shown = self.line(self.size.width)
        return self._shown


class TopBar(Bar):
    def __init__(self, project: str, team: Snapshot) -> None:
        super().__init__()
        self.project, self.team = project, team
        self.page = "home"
        self.lost = False

    def line(self, width: int) -> Text:
        brand = Text.assemble(
            (" handoff ", "bold reverse blue"), (f" {self.project[:24]}  ", "bold")
        )
        for lead, tabs, news in (
            (brand, 2, 2),
            (brand, 2, 1),
            (Text(), 2, 1),
            (brand, 1, 1),
            (Text(), 1, 1),
            (Text(), 1, 0),
            (Text(), 0, 0),
        ):
            left, right = lead + self._tabs(tabs), self._news(news)
            if left.cell_len + right.cell_len + 2 <= width:
                break
        return spread(width, [left], [right, " "])

    def _tabs(self, detail: int) -> Text:
        """2 names every page, 1 numbers the others, and 0 leaves them out."""
        tabs, full = Text(), detail == 2
        for number, (page, title) in enumerate(PAGES.items(), 1):
            if page == self.page:
                tabs.append(" ").append(f"{number} {title}", "bold underline blue").append(
                    " " * full
                )
            elif detail:
                tabs.append(f" {number}", MUTED).append(f" {title} " * full)
        return tabs

    def _news(self, detail: int) -> Text:
        """2 is all in words, 1 only what is urgent, and 0 none."""
        full = detail == 2
        if self.lost:
            return Text(" hub lost, reconnecting " if full else " hub lost ", "bold red reverse")
        team = self.team
        live, waiting = sum(role.live for role in team.roles), len(team.stuck)
        finished = len(team.calling) - waiting
        ready = sum(role.is_ready and not role.attention for role in team.roles)
        need = f" {waiting} need{'s' * (waiting == 1)} you "
        items = (
            (team.recording_stopped, " recording stopped ", " not recording ", "bold red reverse"),
            (team.link, *_link(team)),
            (team.wakes_paused, "wakes paused", "no wakes", "bold red"),
            (waiting, need, f" O_O {waiting} ", "bold yellow reverse"),
            (finished, f" {finished} finished ", f" ^o^ {finished} ", "bold cyan reverse"),
            (ready, f"{ready} ready", f"✓{ready}", "bold cyan"),
            (team.conflicts, f"≠ {count(len(team.conflicts), 'conflict')}", "≠", "bold red"),
            (team.mail, f"✉ {len(team.mail)} unread", f"✉{len(team.mail)}", "blue"),
            (
                team.open_needs,
                f"▲ {count(team.open_needs, 'open need')}",
                f"▲{team.open_needs}",
                "yellow",
            ),
            (team.known, f"● {live} live", f"●{live}", "green" if live else MUTED),
        )
        shown = (
            Text(long if full or (detail and "reverse" in style) else short, style)
            for on, long, short, style in items
            if on
        )
        return Text("  " if full else " ").join(shown)


def _link(team: Snapshot) -> tuple[str, str, str]:
    """Long, short and style."""
    state, waiting = (team.link["state"], team.link["waiting"]) if team.link else ("", 0)
    long = f"team {state}" + f", {waiting:,} to send" * bool(waiting)
    if state == "online":
        return long, "team" + f" ↑{waiting}" * bool(waiting), "green"
    return long, state + f" ↑{waiting}" * bool(waiting), "bold yellow"


class BottomBar(Bar):
    keys: Sequence[Key] = ()
    choices: Sequence[Part] = ()
    """Completions or a command's usage; they go before the keys."""

    def line(self, width: int) -> Text:
        labelled = [key for key in self.keys if key.label]
        last = [key for key in labelled if key.action in ("help", "leave", "dismiss")]
        right = hints(key.hint for key in last)
        left = Text.assemble(" ", *self.choices)
        for key in () if self.choices else labelled:
            hint = Text.assemble((key.shown[0], KEY), f" {key.label}  ")
            if key not in last and left.cell_len + hint.cell_len + right.cell_len + 2 <= width:
                left += hint
        return spread(width, [left], [right, " "])
