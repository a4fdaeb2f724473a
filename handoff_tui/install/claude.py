"""Installing the plugin for one project, and removing it. The person's other settings stay."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.install import plugin
from handoff_tui.project import Project

_SETTINGS = ".claude/settings.local.json"
_EXCLUDED = "# handoff\n/{}\n"


def settings_path(project: Project) -> Path:
    """Settings in the main checkout also reach its subfolders and the other worktrees."""
    return project.root / _SETTINGS


def is_installed(project: Project) -> bool:
    return bool(_section(read_settings(project), "enabledPlugins").get(plugin.PLUGIN))


def install(project: Project) -> None:
    settings = read_settings(project)
    source = {"source": {"source": "directory", "path": str(plugin.write())}}
    for name, key, value in (
        ("extraKnownMarketplaces", plugin.MARKETPLACE, source),
        ("enabledPlugins", plugin.PLUGIN, True),
    ):
        settings[name] = _section(settings, name) | {key: value}
    allowed = _allowed(settings)
    if plugin.TOOL_RULE not in allowed:
        settings["permissions"] = _section(settings, "permissions") | {
            "allow": [*allowed, plugin.TOOL_RULE]
        }
    _keep_out_of_git(project)
    _write_settings(project, settings)


def uninstall(project: Project) -> None:
    settings = read_settings(project)
    before = json.dumps(settings)
    for name, key in (
        ("extraKnownMarketplaces", plugin.MARKETPLACE),
        ("enabledPlugins", plugin.PLUGIN),
    ):
        if _section(settings, name).pop(key, None) is not None and not settings[name]:
            del settings[name]
    if plugin.TOOL_RULE in (allowed := _allowed(settings)):
        allowed.remove(plugin.TOOL_RULE)
        if not allowed:
            del settings["permissions"]["allow"]
        if not settings["permissions"]:
            del settings["permissions"]
    if json.dumps(settings) != before:
        _write_settings(project, settings)


def read_settings(project: Project) -> dict[str, Any]:
    path = settings_path(project)
    try:
        settings = json.loads(path.read_text(encoding="utf-8-sig").strip() or "{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise HandoffError(
            f"Cannot read {path} as JSON: {error}. It was left untouched. Correct it and try again."
        ) from error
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
    if not settings and not path.is_symlink():
        path.unlink()
        if not any(path.parent.iterdir()) and not path.parent.is_symlink():
            path.parent.rmdir()
        return
    target = path.resolve()  # a link into somebody's dotfiles stays a link
    draft = target.with_name(f"{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(
            json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
        )
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise HandoffError(f"Cannot write {path}: {error}. Make it writable and retry.") from error


def _keep_out_of_git(project: Project) -> None:
    checkout = project.checkout_at(str(project.root))
    if not checkout or not checkout.git_dir:
        return
    exclude = Path(locate.common_dir(checkout.git_dir), "info", "exclude")
    if _EXCLUDED.format(_SETTINGS).strip() not in locate.read(str(exclude)):
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a") as file:
            file.write("\n" + _EXCLUDED.format(_SETTINGS))
