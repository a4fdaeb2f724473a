"""Settings: defaults, then one TOML file, then `HANDOFF_*` variables."""

import contextlib
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from handoff_tui import locate
from handoff_tui.errors import HandoffError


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
    """Characters of briefing per prompt, messages aside."""
    start_budget: int = 4_000
    """Characters of briefing at the start of a session."""
    hold_edits: bool = True
    """Hold an edit once if another role just changed the file and the session was not told."""
    hold_minutes: float = 60.0
    """How recent that change must be."""
    remind_decisions: bool = True
    """Remind a session that changed several files in a turn to record why."""
    remind_files: int = 3
    """How many files that takes."""
    remind_minutes: float = 30.0
    """The least time between two reminders to one session."""
    shell_edits: bool = True
    """Compare the working tree after shell commands, to record what they changed."""
    wakes_in_a_row: int = 6
    """Wakes of one session without a word from the person."""
    wakes_per_hour: int = 60
    """Wakes in the whole project in one hour, those by the person aside."""
    need_minutes: float = 30.0
    """How long a need stays open before its owner is reminded."""
    need_repeat_minutes: float = 240.0
    """The time between later reminders."""
    overlap_minutes: float = 60.0
    """Two roles that edit one file within this time are told of each other."""
    digest_minutes: float = 60.0
    """The time that one digest covers."""
    retention_days: float = 0.0
    """Remove records older than this, but not what stands or waits. 0 keeps everything."""
    theme: str = "dark"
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
    """The most calls that extraction makes in a day, for one project."""
    model_client: str = ""
    """The client whose model that is. With none, the first set up here that has a login."""
    alert: str = "bell"
    """How the screen calls you when a role asks or finishes: bell, notification, both or off."""
    alert_finished: bool = True
    """Whether a finished turn calls you too, or only a question."""
    team_wakes: bool = False
    """Let mail from other machines wake your sessions."""
    passages: bool = True
    """Keep sentences from prompts, replies, plans, commits and comments, and tell the apt ones."""
    model_command: str = ""
    """A shell command to use as the model instead: the prompt on stdin, the reply on stdout."""


_DEFAULTS = Settings()._asdict()
_OF_THE_PROCESS = {"passages", "db_url", "embedding_model", "idle_minutes", "frozen_seconds"}
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def settings_file() -> Path:
    if os.environ.get("HANDOFF_HOME"):
        return Path(locate.home_folder(), "settings.toml")
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config, "handoff", "settings.toml")


def load() -> Settings:
    path = settings_file()
    try:
        text = path.read_text(encoding="utf-8-sig")
        import tomllib  # slow to load, and most people have no file

        written = tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        written = {}
    except (OSError, ValueError) as error:
        raise HandoffError(f"Cannot read {path}: {error}. Correct it and save as UTF-8.") from error
    values = {}
    for key, value in written.items():
        name = key.strip().lower().replace("-", "_")
        if name not in _DEFAULTS:
            import difflib  # every command loads this module

            close = difflib.get_close_matches(name, _DEFAULTS, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else "docs/settings.md lists them."
            raise HandoffError(f"{path} has `{key}`, which is not a setting. {hint}")
        values[name] = _convert(name, value, f"`{key}` in {path}")
    return with_variables(Settings(**values), os.environ)


def with_variables(settings: Settings, variables: Mapping[str, str]) -> Settings:
    values = {
        name: _convert(name, value, variable)
        for name in _DEFAULTS
        if (value := variables.get(variable := f"HANDOFF_{name.upper()}"))
    }
    return settings._replace(**values) if values else settings


class Current:
    """The hub's settings, which follow the file."""

    def __init__(self) -> None:
        self.now = load()

    def refresh(self) -> None:
        with contextlib.suppress(HandoffError):  # a half-typed file; commands and `doctor` say so
            self.now = load()

    def of(self, variables: Mapping[str, str]) -> Settings:
        """For a session or a caller that has these variables."""
        try:
            return with_variables(self.now, variables)
        except HandoffError:
            return self.now


def drop_personal_variables() -> None:
    """For a hub that a session started: that session's settings are its own."""
    for name in _DEFAULTS.keys() - _OF_THE_PROCESS:
        os.environ.pop(f"HANDOFF_{name.upper()}", None)


def _convert(name: str, value: object, where: str) -> Any:
    default, text = _DEFAULTS[name], str(value).strip()
    if isinstance(default, str):
        if not isinstance(value, str):
            raise HandoffError(f"{where} must be text in quotes, not {text}.")
        return text
    if isinstance(default, bool):
        if text.lower() not in _SWITCHES:
            raise HandoffError(f"{where} must be true or false, not {text!r}.")
        return _SWITCHES[text.lower()]
    whole = isinstance(default, int)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf or (whole and not number.is_integer()):
        kind = "whole number" if whole else "number"
        raise HandoffError(f"{where} must be a {kind} from 0 up, such as {default}, not {text!r}.")
    return int(number) if whole else number
