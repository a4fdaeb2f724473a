"""Setting up a client that loads handoff from files of its own, so none of the person's changes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients import home_settings, programs
from handoff_tui.clients.interface import Findings, Setup
from handoff_tui.project import Project


@dataclass(frozen=True, kw_only=True)
class OwnFiles:
    client: str
    home: Callable[[], Path]
    files: Callable[[], dict[Path, str]]
    obstacles: Callable[[Project], Findings] = lambda project: iter(())
    """What in the person's settings keeps the files from acting. It raises for a broken file."""

    def setup(self, **more: Any) -> Setup:
        return Setup(
            install=self.install,
            uninstall=self.uninstall,
            is_intact=lambda: all(path.exists() for path in self.files()),
            examine=self.examine,
            renew=self.renew,
            **more,
        )

    def install(self, project: Project) -> None:
        list(self.obstacles(project))  # a broken file is named first, and nothing is written
        for path, text in self.files().items():
            home_settings.write(path, text)
        home_settings.enrol(project, self.client, self.home())

    def uninstall(self, project: Project) -> bool:
        was_installed = home_settings.is_enrolled(project, self.client)
        if home_settings.is_last(project, self.client, self.home()):
            for path in self.files():
                home_settings.remove(path)
        home_settings.withdraw(project, self.client, self.home())
        return was_installed

    def renew(self, project: Project) -> None:
        """After an upgrade in place, or a move of the project. Another install's are left alone."""
        is_ours = any(programs.is_named_in(locate.read(str(path))) for path in self.files())
        if is_ours and home_settings.home_of(project, self.client) == self.home().absolute():
            self.install(project)

    def examine(self, project: Project) -> Findings:
        if any(locate.read(str(path)) != text.strip() for path, text in self.files().items()):
            text = f"handoff's files in {self.home()} are missing or from another install"
            yield "problem", text, f"Run `handoff init --client {self.client}`."
        else:
            yield from list(self.obstacles(project)) or [("ok", f"set up in {self.home()}")]
