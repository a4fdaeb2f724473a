"""Calling OpenCode's model once, with no tools, plugins or servers, and no session kept."""

import contextlib
import json
from pathlib import Path

from handoff_tui.clients.fields import dict_of, object_in, text_of, total
from handoff_tui.clients.interface import Models, Unreadable, Variables
from handoff_tui.clients.model_errors import NotLoggedIn, failure
from handoff_tui.clients.model_replies import ModelCall, ModelReply, from_prose
from handoff_tui.clients.opencode import history, places
from handoff_tui.clients.opencode.payloads import error_in
from handoff_tui.clients.opencode.variables import NAME, TITLE

_LOG_IN = f"Run `{NAME}` here, choose a model with /connect, and send it a prompt."
_OPTIONS = ("run", "--pure", "--format=json", "--agent=handoff", "--title=handoff")
_LOGGING = ("--print-logs", "--log-level=ERROR")  # only its log says why it is retrying
_FAILED = "error.error="
_LAST_USED = """
SELECT m.data FROM message m JOIN session s ON s.id = m.session_id
WHERE instr(s.directory || '/', ? || '/') = 1
    OR s.project_id IN (SELECT id FROM project WHERE worktree = ?)
ORDER BY m.time_created DESC LIMIT 20
"""


def small_model(variables: Variables, checkout: Path) -> str:
    """It serves many vendors, so its `small_model` is taken only from the one in use here."""
    usual, small = _usual_model(variables, checkout), _setting("small_model", variables, checkout)
    return small if small.partition("/")[0] == usual.partition("/")[0] else usual


def ask(call: ModelCall) -> ModelReply:
    """It runs in the checkout, whose settings may name a provider."""
    # Given no model, the client would fall back on a free one of its own vendor's.
    if not (model := call.model or _usual_model(call.variables, call.checkout)):
        raise NotLoggedIn(TITLE, _LOG_IN)
    found = places.settings(call.variables, call.checkout)
    servers = {name: {"enabled": False} for each in found for name in dict_of(each.get("mcp"))}
    agent = {
        "prompt": "Follow the instructions that open the message.",
        "permission": {"*": "deny"},
    }
    ours = {"share": "disabled", "snapshot": False, "mcp": servers, "agent": {"handoff": agent}}
    variables = {
        **call.variables,
        "OPENCODE_CONFIG_CONTENT": json.dumps(found[-1] | ours),
        "OPENCODE_DB": ":memory:",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",
    }
    arguments = [*_OPTIONS, *_LOGGING, f"--model={model}"]
    # The instructions are not in the settings, where `{file:PATH}` would become a file's text.
    done = call.run(arguments, call.whole_prompt, variables, call.checkout, retry_mark=_FAILED)
    said, error, tokens = "", "", 0
    for row in done.rows():
        part, error = dict_of(row.get("part")), error_in(row.get("error")) or error
        said += text_of(part.get("text")) if row.get("type") == "text" else ""
        tokens += total(dict_of(part.get("tokens")), "total")
    if done.status or error:
        logged = done.errors.rpartition(_FAILED)[2].strip()[-300:] or f"exit status {done.status}"
        raise failure(error or logged, TITLE, _LOG_IN, f"{NAME} run hello")
    return ModelReply(from_prose(said, call.schema), tokens)


def _usual_model(variables: Variables, checkout: Path) -> str:
    """The one that answered last in this project, or else the one in the settings."""
    with contextlib.suppress(Unreadable):
        for (data,) in history.rows(places.database(variables), _LAST_USED, *[str(checkout)] * 2):
            if "providerID" in (said := object_in(text_of(data).encode())):
                return f"{said['providerID']}/{said.get('modelID')}"
    return _setting("model", variables, checkout)


def _setting(name: str, variables: Variables, checkout: Path) -> str:
    values = (text_of(each.get(name)) for each in reversed(places.settings(variables, checkout)))
    return next(filter(None, values), "")


MODELS = Models(ask=ask, small_model=small_model)
