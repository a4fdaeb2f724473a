"""Editing Codex's `config.toml` and `hooks.json`, with all that the person wrote left as it is."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable, Item

from handoff_tui.clients import home_settings
from handoff_tui.clients.codex import entries
from handoff_tui.clients.fields import dict_at, dict_of, dicts_of, text_of
from handoff_tui.errors import HandoffError

_BLANK_END = re.compile(r"(\n)[\r\n]{1,9}\Z")  # tomlkit leaves the gap before a table that is gone
_OURS = "added by handoff"


class SettingsFiles:
    """Both are read at once, so that a broken one is named before either changes."""

    def __init__(self, folder: Path) -> None:
        self._config_path, self._hooks_path = folder / "config.toml", folder / "hooks.json"
        self.config: Any = home_settings.read(self._config_path, _parse_config, "TOML")
        self._hooks = home_settings.read(self._hooks_path, _parse_hooks, "JSON")
        self._as_read = self._texts()

    @property
    def server(self) -> dict[str, Any]:
        return dict_at(self.config, "mcp_servers", entries.SERVER)

    @property
    def has_our_server(self) -> bool:
        wanted = entries.server([])
        return all(self.server.get(key) == wanted[key] for key in ("command", "args"))

    @property
    def has_our_hooks(self) -> bool:
        wanted = {path: entries.hooks() if path == self.hooks_place else {} for path in self._files}
        return {path: self._groups(path, ours=True) for path in self._files} == wanted

    @property
    def hooks_place(self) -> Path:
        """Beside the person's own, since the client warns at each start if both files have some."""
        in_json, in_toml = (self._groups(path, ours=False) for path in self._files)
        return self._config_path if in_toml and not in_json else self._hooks_path

    @property
    def _files(self) -> dict[Path, Any]:
        return {self._hooks_path: self._hooks, self._config_path: self.config}

    def add_ours(self) -> None:
        if not self.has_our_hooks:
            self._remove_hooks()
            self._add_hooks()
        if entries.GRACE not in self.config:
            self.config[entries.GRACE] = tomlkit.item(entries.GRACE_MILLISECONDS).comment(_OURS)
        providers = dict_of(self.config.get("model_providers")).values()
        keys = [str(key) for each in providers if (key := text_of(dict_of(each).get("env_key")))]
        servers = self.config.get("mcp_servers", {})
        if isinstance(servers, InlineTable):
            servers.setdefault(entries.SERVER, tomlkit.inline_table())
        elif entries.SERVER not in servers:
            self._append(f"[mcp_servers.{entries.SERVER}]\n")
        server = self.config["mcp_servers"][entries.SERVER]
        server.pop("enabled", None)
        wanted, variables = entries.server(keys), tomlkit.inline_table()
        variables.update({**dict_of(server.get("env")), **wanted["env"]})
        for key, value in (wanted | {"env": variables}).items():
            if server.get(key) != value:
                server[key] = value

    def remove_ours(self) -> None:
        self._remove_hooks()
        _drop(self.config, "mcp_servers", entries.SERVER)
        if entries.GRACE in self.config and _OURS in self.config.item(entries.GRACE).trivia.comment:
            del self.config[entries.GRACE]
            self.config = tomlkit.parse(self.config.as_string().lstrip("\n"))

    def save(self) -> None:
        texts = self._texts()
        if not _means(texts[self._config_path], self.config.unwrap()):
            raise HandoffError(
                f"Cannot edit {self._config_path} without changing what it says. It was left "
                "untouched. Give each of its `mcp_servers` a [table] of its own, and try again."
            )
        for path, text in texts.items():
            if text == self._as_read[path]:
                continue
            if text.strip() in ("", "{}") and not path.is_symlink():
                path.unlink(missing_ok=True)
            else:
                home_settings.write(path, text)

    def _texts(self) -> dict[Path, str]:
        hooks = json.dumps(self._hooks, indent=2, ensure_ascii=False) + "\n"
        return {
            self._hooks_path: hooks,
            self._config_path: _BLANK_END.sub(r"\1", self.config.as_string()),
        }

    def _groups(self, path: Path, *, ours: bool) -> dict[str, list[dict[str, Any]]]:
        events = dict_of(self._files[path].get("hooks"))
        found = {e: [g for g in dicts_of(events[e]) if _is_ours(g) == ours] for e in events}
        return {event: groups for event, groups in found.items() if groups}

    def _add_hooks(self) -> None:
        """Last, since trust goes by position."""
        place = self.hooks_place
        for event, groups in entries.hooks().items():
            events = self._files[place].setdefault("hooks", {})
            if place == self._hooks_path:
                events.setdefault(event, []).extend(groups)
            elif isinstance(events, InlineTable) or isinstance(events.get(event), Array):
                events.setdefault(event, tomlkit.array()).extend(map(_inline, groups))
            else:
                for group in groups:
                    lines = (
                        f"{key} = {_inline(value).as_string()}\n" for key, value in group.items()
                    )
                    self._append(f"[[hooks.{event}]]\n{''.join(lines)}")

    def _append(self, table: str) -> None:
        """As text: put beside dotted keys, its header would take in the keys that follow them."""
        self.config = tomlkit.parse(f"{self.config.as_string()}\n{table}")

    def _remove_hooks(self) -> None:
        """With their trust. That of the person's later hooks moves up with them."""
        for path in self._files:
            for event in self._groups(path, ours=True):
                are_ours = list(map(_is_ours, self._files[path]["hooks"][event]))
                for place, is_ours in enumerate(are_ours):
                    to = None if is_ours else are_ours[:place].count(False)
                    self._move_trust(path, event, place, to)
                if path == self._config_path:
                    self._cut_tables(event)
                groups = self._files[path].get("hooks", {}).get(event, [])
                for place in reversed(range(len(groups))):
                    if _is_ours(groups[place]):
                        del groups[place]
                if not groups:
                    _drop(self._files[path], "hooks", event)

    def _cut_tables(self, event: str) -> None:
        """As text, as they were added: tomlkit cannot delete from a list in two places."""

        def kept(table: re.Match[str]) -> str:
            return "" if _is_ours(tomllib.loads(table[1])) else table[0]

        added = rf"\n?\[\[hooks\.{event}]]\n((?:matcher = .*\n)?hooks = \[\{{.*}}]\n)"
        self.config = tomlkit.parse(re.sub(added, kept, self.config.as_string()))

    def _move_trust(self, path: Path, event: str, place: int, to: int | None) -> None:
        name = re.sub("(?<!^)(?=[A-Z])", "_", event).lower()
        files = {path, path.parent.resolve() / path.name, path.resolve()}
        starts = tuple(f"{file}:{name}:{place}:" for file in files)
        state = dict_at(self.config, "hooks", "state")
        for key in [key for key in state if key.startswith(starts) and to != place]:
            if to is not None:
                start, _, handler = key.rsplit(":", 2)
                trust = self.config["hooks"]["state"][key].unwrap()
                self.config["hooks"]["state"][f"{start}:{to}:{handler}"] = trust
            _drop(self.config, "hooks", "state", key)


def _parse_config(text: str) -> tomlkit.TOMLDocument:
    try:
        config = tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(error) from error
    servers = config.get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get(entries.SERVER, {}), dict):
        raise ValueError("`mcp_servers` must hold a table for each server")
    return config


def _means(text: str, settings: dict[str, Any]) -> bool:
    """A key that tomlkit adds may land under another table's header."""
    try:
        return tomllib.loads(text) == settings
    except ValueError:
        return False


def _parse_hooks(text: str) -> dict[str, Any]:
    hooks = json.loads(text.strip() or "{}")
    events = hooks.get("hooks", {}) if isinstance(hooks, dict) else None
    if not isinstance(events, dict) or any(dicts_of(each) != each for each in events.values()):
        raise ValueError("`hooks` must give a list of objects for each event")
    return dict(hooks)


def _inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(part) for key, part in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    item: Item = tomlkit.item(value)
    return item


def _is_ours(group: dict[str, Any]) -> bool:
    return bool(hooks := dicts_of(group.get("hooks"))) and all(map(entries.is_ours, hooks))


def _drop(table: Any, *keys: str) -> None:
    """Also the tables above it that held nothing else."""
    first, *rest = keys
    if rest and first in table:
        _drop(table[first], *rest)
    if first in table and not (rest and table[first]):
        del table[first]
