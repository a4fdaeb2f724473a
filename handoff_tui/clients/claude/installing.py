"""Installing the plugin for one project, and removing it. The person's other settings stay."""

import json
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients import home_settings
from handoff_tui.clients.claude import plugin, variables, versions
from handoff_tui.clients.interface import Findings, Setup
from handoff_tui.errors import HandoffError
from handoff_tui.git import status, worktrees
from handoff_tui.project import Project

_SETTINGS = ".claude/settings.local.json"
_EXCLUDED = f"\n# handoff\n/{_SETTINGS}\n"


def settings_path(project: Project) -> Path:
    """Settings in the main checkout also reach its subfolders and the other worktrees."""
    return project.root / _SETTINGS


def is_installed(project: Project) -> bool:
    return bool(_section(read_settings(project), "enabledPlugins").get(_plugin_id()))


def install(project: Project) -> None:
    read_settings(project)  # a broken file is named first, and nothing is written
    plugin.note_version(versions.require_supported())
    for each in (project, *worktrees.peers(project)):
        _install(each)


def spread(project: Project) -> None:
    """To a bare clone's new worktrees. One where the plugin was turned off stays so."""
    peers = worktrees.peers(project)
    if peers and any(map(is_installed, (project, *peers))):
        for each in (project, *peers):
            if _plugin_id() not in _section(read_settings(each), "enabledPlugins"):
                _install(each)


def uninstall(project: Project) -> bool:
    """Returns whether there was anything to take out."""
    found = [_uninstall(each) for each in (*worktrees.peers(project), project)]
    return any(found)


def renew(project: Project) -> None:
    if is_installed(project):
        plugin.renew()


def probe(closed_url: str) -> tuple[list[str], dict[str, str]]:
    return ["--init-only"], {variables.ENTRYPOINT: "sdk-cli"}  # so that no waiter stays


def _install(project: Project) -> None:
    """The client loads a plugin in place from a folder that settings name; no `claude` need run."""
    settings = read_settings(project)
    before = json.dumps(settings, sort_keys=True)
    _remove_ours(settings)
    source = {"source": {"source": "directory", "path": str(plugin.write())}}
    for name, ours in (
        ("extraKnownMarketplaces", {plugin.marketplace(): source}),
        ("enabledPlugins", {_plugin_id(): True}),
        ("permissions", {"allow": [*_allowed(settings), plugin.TOOL_RULE]}),
    ):
        settings[name] = _section(settings, name) | ours
    _keep_out_of_git(project)
    if json.dumps(settings, sort_keys=True) != before:
        _write_settings(project, settings)


def _uninstall(project: Project) -> bool:
    settings = read_settings(project)
    if found := _remove_ours(settings):
        _write_settings(project, settings)
    exclude = _exclude_file(project)
    # While the file holds their own settings, it stays out of `git status`.
    if exclude and exclude.exists() and not settings_path(project).exists():
        before, _, after = exclude.read_bytes().partition(_EXCLUDED.encode())
        exclude.write_bytes(before + b"\n" + after if after else before)
    return found


def examine(project: Project) -> Findings:
    if not is_installed(project):
        yield "problem", "not installed in this project", "Run `handoff init`."
        return
    versions.require_supported()
    plugin.renew()
    if not plugin.is_current():
        yield "problem", "its files are missing or from another install", "Run `handoff init`."
        return
    if read_settings(project).get("disableAllHooks"):
        remedy = f"Remove `disableAllHooks` from {settings_path(project)}."
        yield "problem", "hooks are turned off", remedy
        return
    for each in worktrees.peers(project):
        if not is_installed(each):
            yield "problem", f"not installed in the worktree {each.root}", "Run `handoff init`."
    yield "ok", f"enabled in {settings_path(project)}"


def _plugin_id() -> str:
    return f"{plugin.NAME}@{plugin.marketplace()}"


def _remove_ours(settings: dict[str, Any]) -> bool:
    """Also drops a section that held nothing else."""
    before = json.dumps(settings)
    for name in ("extraKnownMarketplaces", "enabledPlugins"):
        section = _section(settings, name)
        for key in list(section):
            if key.removeprefix(f"{plugin.NAME}@").startswith(plugin.MARKETPLACE_PREFIX):
                del section[key]
                if not section:
                    del settings[name]
    if plugin.TOOL_RULE in (allowed := _allowed(settings)):
        allowed.remove(plugin.TOOL_RULE)
        if not allowed:
            del settings["permissions"]["allow"]
        if not settings["permissions"]:
            del settings["permissions"]
    return json.dumps(settings) != before


def read_settings(project: Project) -> dict[str, Any]:
    path = settings_path(project)
    settings = home_settings.read(path, lambda text: json.loads(text.strip() or "{}"), "JSON")
    if not isinstance(settings, dict):
        raise HandoffError(f"{path} must hold a JSON object. It was left untouched; correct it.")
    return settings


def _section(settings: dict[str, Any], name: str) -> dict[str, Any]:
    section = settings.get(name) or {}
    if not isinstance(section, dict):
        raise HandoffError(f"`{name}` in {_SETTINGS} must be an object. Correct it and try again.")
    return section


def _allowed(settings: dict[str, Any]) -> list[Any]:
    allowed = _section(settings, "permissions").get("allow") or []
    if not isinstance(allowed, list):
        raise HandoffError(f"`permissions.allow` in {_SETTINGS} must be a list. Correct it first.")
    return allowed


def _write_settings(project: Project, settings: dict[str, Any]) -> None:
    path = settings_path(project)
    if not settings and not path.is_symlink() and not status.is_tracked(project.root, _SETTINGS):
        path.unlink()
        if not any(path.parent.iterdir()) and not path.parent.is_symlink():
            path.parent.rmdir()
    else:
        home_settings.write(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", 0o666)


def _exclude_file(project: Project) -> Path | None:
    return status.exclude_file(project.checkout_at(str(project.root)))


def _keep_out_of_git(project: Project) -> None:
    exclude = _exclude_file(project)
    if exclude and _EXCLUDED.strip() not in locate.read(str(exclude)):
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a") as file:
            file.write(_EXCLUDED)


SETUP = Setup(
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    install=install,
    uninstall=uninstall,
    is_enabled=is_installed,
    is_intact=plugin.exists,
    examine=examine,
    probe=probe,
    renew=renew,
    spread=spread,
    is_itself=lambda: versions.installed() is not None,
)
