"""Putting handoff into Codex's home settings, and taking it out. The person's own stay.

A project's own `.codex/` would not reach its other worktrees, and may be committed.
"""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handoff_tui import locate
from handoff_tui.clients import home_settings
from handoff_tui.clients.codex import app_server, entries, rollouts
from handoff_tui.clients.codex.variables import NAME
from handoff_tui.clients.fields import dict_of, dicts_of, text_of
from handoff_tui.clients.interface import Findings, Setup
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

if TYPE_CHECKING:
    from handoff_tui.clients.codex.settings_files import SettingsFiles

_AGAIN = f"Run `handoff init --client {NAME}`."


def home_changes() -> list[str]:
    return [
        f"{_settings_in(rollouts.home()).hooks_place}: handoff's hooks",
        f"{_config_path()}: trust for those hooks, handoff's MCP server with its tools approved, "
        f"and `{entries.GRACE}` unless you have set it",
    ]


def install(project: Project) -> None:
    files = _read(project)
    files.add_ours()
    files.save()
    home_settings.enrol(project, NAME, rollouts.home())
    if program := shutil.which(NAME):
        _trust(program, project)


def uninstall(project: Project) -> bool:
    was_installed, home = home_settings.is_enrolled(project, NAME), rollouts.home()
    listed = (home / home_settings.PROJECTS).exists()
    if (was_installed or listed) and home_settings.is_last(project, NAME, home):
        files = _settings_in(home)
        files.remove_ours()
        files.save()
    home_settings.withdraw(project, NAME, home)
    return was_installed


def is_intact() -> bool:
    hooks, config = locate.read(str(_hooks_path())), locate.read(str(_config_path()))
    return "handoff_hooks" in hooks + config and "handoff_mcp" in config


def renew(project: Project) -> None:
    """After an upgrade in place, or a move of the project. Another install's are left alone."""
    if home_settings.home_of(project, NAME) == rollouts.home().absolute():
        home_settings.enrol(project, NAME, rollouts.home())
        files = _settings_in(rollouts.home())
        # Changed hooks need trust anew, which only the client can store.
        if files.has_our_server and not files.has_our_hooks and is_intact() and shutil.which(NAME):
            install(project)


def examine(project: Project) -> Findings:
    files, program = _read(project), shutil.which(NAME)
    if not (files.has_our_hooks and files.has_our_server):
        text = f"handoff's settings in {rollouts.home()} are missing or from another install"
        yield "problem", text, _AGAIN
    elif dict_of(files.config.get("features")).get("hooks") is False:
        yield "problem", "hooks are turned off", f"Remove `features.hooks` from {_config_path()}."
    elif files.server.get("enabled") is False:
        yield "problem", "handoff's MCP server is turned off", _AGAIN
    elif not program or _is_trusted(program, project):
        yield "ok", f"hooks and MCP server in {rollouts.home()}"
    else:
        yield "problem", "Codex does not trust handoff's hooks, or has them turned off", _AGAIN


def probe(closed_url: str) -> tuple[list[str], dict[str, str]]:
    """No hook runs before a prompt, so it gets one, and a model that is not there."""
    nowhere = (
        f'{{name="none", base_url="{closed_url}", request_max_retries=0, stream_max_retries=0}}'
    )
    chosen = ["model_provider=handoff-probe", f"model_providers.handoff-probe={nowhere}"]
    chosen += ["features.unbounded_connection_retries=false", f"{entries.GRACE}=1", "notify=[]"]
    options = ["--ephemeral", "--skip-git-repo-check", *(f"--config={each}" for each in chosen)]
    return ["exec", *options, "A check by `handoff doctor`."], {}


def _config_path() -> Path:
    return rollouts.home() / "config.toml"


def _hooks_path() -> Path:
    return rollouts.home() / "hooks.json"


def _settings_in(folder: Path) -> "SettingsFiles":
    from handoff_tui.clients.codex.settings_files import SettingsFiles  # tomlkit is slow to load

    return SettingsFiles(folder)


def _read(project: Project) -> "SettingsFiles":
    """All that the client will read, so that a broken file is named before anything changes."""
    _settings_in(project.worktree / ".codex")
    return _settings_in(rollouts.home())


def _trust(program: str, project: Project) -> None:
    """Through the client, which alone knows the hashes, and for handoff's own hooks only."""
    with _explained(), app_server.started(program) as client:
        state = {
            hook["key"]: {"trusted_hash": hook["currentHash"], "enabled": True}
            for hook in _listed(client, project)
        }
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        client.call("config/batchWrite", edits=[edit])


def _is_trusted(program: str, project: Project) -> bool:
    with _explained(), app_server.started(program) as client:
        states = {
            (hook.get("trustStatus"), hook.get("enabled")) for hook in _listed(client, project)
        }
    return states == {("trusted", True)}


def _listed(client: app_server.AppServer, project: Project) -> list[dict[str, Any]]:
    """A project's own file could hold a hook that only looks like ours."""
    folders = dicts_of(client.call("hooks/list", cwds=[str(project.worktree)]).get("data"))
    hooks = (hook for folder in folders for hook in dicts_of(folder.get("hooks")))
    line, ours = home_settings.hook_line(NAME), {_hooks_path().resolve(), _config_path().resolve()}
    return [
        hook
        for hook in hooks
        if Path(text_of(hook.get("sourcePath"))).resolve() in ours
        and entries.is_ours(hook)
        and hook.get("command", line) == line
    ]


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (HandoffError, OSError) as error:
        raise HandoffError(
            f"{error}. Check that `{NAME}` starts and is up to date, and {_config_path()}. {_AGAIN}"
        ) from error


SETUP = Setup(
    install=install,
    uninstall=uninstall,
    is_intact=is_intact,
    examine=examine,
    probe=probe,
    renew=renew,
    home_changes=home_changes,
)
