"""Settings: defaults, then one TOML file, then `HANDOFF_*` variables."""

import contextlib
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from handoff_tui import locate
from handoff_tui.text import one_line


class Settings(NamedTuple):
    db_url: str = ""
    """An external FalkorDB to use instead of the embedded one."""
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The model that gives search its sense of meaning: a Hugging Face name or a folder."""
    idle_minutes: float = 10.0
    """How long the hub stays after the last session and screen have gone."""
    frozen_seconds: float = 30.0
    """How long the hub or database may give no sign of life before it is replaced."""
    prompt_budget: int = 2_000
    """Characters of briefing per prompt, not counting mail."""
    start_budget: int = 4_000
    """Characters of briefing at the start of a session."""
    hold_edits: bool = True
    """Refuse an edit once if it would undo a decision or cross another role's unseen change."""
    hold_minutes: float = 60.0
    """How recent that role's change must be."""
    remind_decisions: bool = True
    """Remind a session that changed several files in a turn to record why."""
    remind_files: int = 3
    """How many files that takes."""
    remind_minutes: float = 30.0
    """The least time between two reminders to one session."""
    shell_edits: bool = True
    """Compare the working tree after shell commands, to record what they changed."""
    wakes_in_a_row: int = 6
    """The most wakes of one session between two prompts from you."""
    wakes_per_hour: int = 60
    """The most wakes in the project in an hour, not counting yours."""
    need_minutes: float = 30.0
    """How long a need stays open before its owner is reminded."""
    need_repeat_minutes: float = 240.0
    """The time between later reminders."""
    overlap_minutes: float = 60.0
    """Two roles that edit one file within this time are told of each other."""
    digest_minutes: float = 60.0
    """The time that one digest covers."""
    retention_days: float = 0.0
    """Remove records older than this, except standing decisions and waiting mail. 0 keeps all."""
    theme: Literal["dark", "light", "terminal"] = "dark"
    """The screen's colours: dark, light, or terminal for the terminal's own."""
    ascii: bool = False
    """Draw the screen with ASCII only. It does so anyway where the locale is not UTF-8."""
    cypher_seconds: float = 5.0
    """How long a query from a model or a person may run."""
    cypher_rows: int = 1_000
    """How many rows it may return."""
    cypher_megabytes: int = 400
    """How much memory it may add to the embedded database."""
    model: str = ""
    """The model for `ask`, stand-ins and extraction, as the client's `--model` takes it."""
    model_seconds: float = 120.0
    """How long one call to the model may take."""
    knowledge_model: bool = False
    """Let the model extract entities and facts in the background. It spends your quota."""
    knowledge_calls_per_day: int = 20
    """The most calls that extraction makes in a day, within `notes_calls_per_day`."""
    model_client: str = ""
    """The client that `ask` calls. By default, the first one set up here that has a login."""
    alert: Literal["bell", "notification", "both", "off"] = "bell"
    """How the screen calls you when a role asks or finishes: bell, notification, both or off."""
    alert_finished: bool = True
    """Whether a finished turn calls you too, or only a question."""
    team_wakes: bool = False
    """Let mail from other machines wake your sessions."""
    passages: bool = True
    """Keep sentences from prompts, replies, plans, commits and comments, for use in briefings."""
    model_command: str = ""
    """A shell command to use as the model instead: the prompt on stdin, the reply on stdout."""
    notes: Literal["", "off", "model"] = ""
    """`model` turns notes on and `off` turns them off, in projects that have not chosen."""
    notes_calls_per_day: int = 100
    """The most calls that notes and extraction together make in a day, for one project."""


_DEFAULTS = Settings()._asdict()
_OF_THE_PROCESS = {"db_url", "embedding_model", "idle_minutes", "frozen_seconds"}
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def settings_file() -> Path:
    if os.environ.get("HANDOFF_HOME"):
        return Path(locate.home_folder(), "settings.toml")
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config, "handoff", "settings.toml")


def load() -> Settings:
    return read()[0]


def read() -> tuple[Settings, list[str]]:
    """With a sentence for each mistake. What is mistaken is left out, and the rest applies."""
    path, values, mistakes = settings_file(), dict[str, Any](), list[str]()
    for key, value in _written(path, mistakes).items():
        name = key.strip().lower().replace("-", "_")
        if name in _DEFAULTS:
            values |= _converted(name, value, f"`{key}` in {path}", mistakes)
        else:
            import difflib  # every command loads this module

            close = difflib.get_close_matches(name, _DEFAULTS, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else "docs/settings.md lists them."
            mistakes.append(f"{path} has `{one_line(key, 40)}`, which is not a setting. {hint}")
    return _with_variables(Settings(**values), os.environ, mistakes), mistakes


class Current:
    """The hub's settings, which follow the file."""

    def __init__(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        self.now, self._mistakes = read()

    def of(self, variables: Mapping[str, str]) -> Settings:
        """For a session or a caller that has these variables."""
        return _with_variables(self.now, variables, [])

    def mistakes(self, variables: Mapping[str, str]) -> list[str]:
        _with_variables(self.now, variables, found := list(self._mistakes))
        return list(dict.fromkeys(found))


def drop_personal_variables() -> None:
    """For a hub that a session started: that session's settings are its own."""
    for name in _DEFAULTS.keys() - _OF_THE_PROCESS:
        os.environ.pop(f"HANDOFF_{name.upper()}", None)


def _written(path: Path, mistakes: list[str]) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        mistakes.append(f"Cannot read {path}: {error.strerror}. The defaults apply.")
        return {}
    import tomllib  # slow to load, and most people have no file

    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    # One bad line must not undo the others, such as `db_url` or `passages = false`.
    written, unread = dict[str, Any](), []
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            found = tomllib.loads(line)
        except (ValueError, RecursionError):
            unread.append(str(number))
            continue
        for key in found.keys() & written.keys():
            mistakes.append(
                f"{path} sets `{one_line(key, 40)}` again in line {number}, which applies."
            )
        written |= found
    if unread:
        mistakes.append(
            f"{path} is not TOML in line {one_line(', '.join(unread), 40)}, which is left out. "
            'Write it like `theme = "light"` or `hold_edits = false`, and save it as UTF-8.'
        )
    return written


def _with_variables(base: Settings, variables: Mapping[str, str], mistakes: list[str]) -> Settings:
    values: dict[str, Any] = {}
    for name in _DEFAULTS:
        if value := variables.get(variable := f"HANDOFF_{name.upper()}"):
            values |= _converted(name, value, variable, mistakes)
    return base._replace(**values) if values else base


def _converted(name: str, value: object, where: str, mistakes: list[str]) -> dict[str, Any]:
    try:
        return {name: _convert(name, value)}
    except ValueError as wanted:
        mistakes.append(f"{where} must be {wanted}, so {one_line(str(value), 40)!r} is left out.")
        return {}


def _convert(name: str, value: object) -> Any:
    default, text = _DEFAULTS[name], str(value).strip()
    if choices := get_args(Settings.__annotations__[name]):
        word = "off" if _SWITCHES.get(text.lower()) is False else text.lower()
        word = "model" if name == "notes" and _SWITCHES.get(word) else word
        if word not in choices:
            raise ValueError(f"one of {', '.join(filter(None, choices))}")
        return word
    if isinstance(default, str):
        if not isinstance(value, str):
            raise ValueError("text in quotes")
        return text
    if isinstance(default, bool):
        if text.lower() not in _SWITCHES:
            raise ValueError("true or false")
        return _SWITCHES[text.lower()]
    whole = isinstance(default, int)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf or (whole and not number.is_integer()):
        raise ValueError(f"a {'whole ' * whole}number from 0 up, such as {default}")
    if not number and name.endswith("_seconds"):
        raise ValueError(f"a number above 0, such as {default}")
    return int(number) if whole else number
