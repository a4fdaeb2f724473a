"""Calling Copilot CLI's model once, from a home folder that has the login and nothing else."""

import json
import os
from pathlib import Path

from handoff_tui.clients import json_lines
from handoff_tui.clients.copilot import sessions
from handoff_tui.clients.copilot.variables import NAME, PROVIDER, TITLE
from handoff_tui.clients.fields import dict_of, object_at, text_of, total
from handoff_tui.clients.interface import Models, Variables
from handoff_tui.clients.model_errors import NoModel, NotLoggedIn, failure
from handoff_tui.clients.model_replies import ModelCall, ModelReply, from_prose

_LOG_IN = f"Run `{NAME} login`."
_SMALL = "gpt-5.4-mini"
_OPTIONS = (
    *("--output-format=json", "--available-tools=none", "--no-custom-instructions"),
    *("--disable-builtin-mcps", "--no-remote-export", "--no-auto-update"),
)
_LOGIN_FILES = ("config.json", "settings.json", "providers.json")
_CUSTOMISATIONS = ("hooks", "installedPlugins", "installed_plugins", "enabledPlugins")
_FAILED = "model.call_failure"


def small_model(variables: Variables, checkout: Path) -> str:
    """Another provider has other names, and only the one that the person uses is sure to work."""
    return variables.get("COPILOT_MODEL", "") if _has_own_provider(variables) else _SMALL


def ask(call: ModelCall) -> ModelReply:
    if not _has_own_provider(call.variables) and _last_used_own_provider(call):
        raise NoModel(
            f"There is no model: {TITLE} uses your own provider here, and {PROVIDER} is not set. "
            "Run the command from a terminal that has it."
        )
    home, work = call.folder / "home", call.folder / "work"
    home.mkdir()
    work.mkdir()
    for name in _LOGIN_FILES:
        if theirs := object_at(sessions.home(call.variables) / name):
            kept = {key: value for key, value in theirs.items() if key not in _CUSTOMISATIONS}
            (home / name).write_text(json.dumps(kept))
    arguments = [*_OPTIONS, *call.model_option]
    variables = {**call.variables, "COPILOT_HOME": str(home)}
    done = call.run(arguments, call.whole_prompt, variables, work, retry_mark=f'"{_FAILED}"')
    said, error, status = "", done.errors[-300:], None
    for row in done.rows():
        data = dict_of(row.get("data"))
        if row.get("type") == "assistant.message":
            said = text_of(data.get("content"))
        elif row.get("type") in ("session.error", _FAILED):
            error = text_of(data.get("message") or data.get("errorMessage"))
            status = data.get("statusCode")
    if "No authentication information" in done.errors:
        raise NotLoggedIn(TITLE, _LOG_IN)
    if done.status:
        error = error or f"exit status {done.status}"
        raise failure(error, TITLE, _LOG_IN, f"{NAME} -p hello", status)
    spent = (_last_usage(file) for file in sessions.folder(variables).glob("*/events.jsonl"))
    tokens = sum(total(usage, "inputTokens", "outputTokens") for usage in spent)
    return ModelReply(from_prose(said, call.schema), tokens)


def _has_own_provider(variables: Variables) -> bool:
    return bool(variables.get(PROVIDER)) or (sessions.home(variables) / "providers.json").exists()


def _last_used_own_provider(call: ModelCall) -> bool:
    """The client keeps that variable from its hooks and shells, where a call would go to GitHub."""
    files = sessions.folder(call.variables).glob("*/events.jsonl")
    for file in sorted(files, key=os.path.getmtime, reverse=True):
        is_here = Path(sessions.started_in(file)).is_relative_to(call.checkout)
        if is_here and (usage := _last_usage(file)):
            return usage.get("isByok") is True
    return False


def _last_usage(transcript: Path) -> json_lines.Row:
    rows = json_lines.last_rows(str(transcript))
    records = (row for row in rows if row.get("type") == "session.usage_record")
    return dict_of(dict_of(next(records, {}).get("data")).get("usage"))


MODELS = Models(ask=ask, small_model=small_model)
