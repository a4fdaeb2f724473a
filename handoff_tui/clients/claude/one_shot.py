"""Calling Claude Code's model once, with no tools, hooks or memory."""

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff_tui.clients.claude.variables import TITLE
from handoff_tui.clients.fields import dict_of, object_at, text_of, total
from handoff_tui.clients.interface import Models
from handoff_tui.clients.model_errors import Malformed, NoModel, NotLoggedIn, failure
from handoff_tui.clients.model_replies import ModelCall, ModelReply, fits, from_prose

_LOG_IN = "Run `claude`, then /login."
_KEY = "ANTHROPIC_API_KEY"
_OPTIONS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--permission-mode", "dontAsk", "--max-turns", "3"),
    *("--output-format", "json"),
)
_TOKENS = "input_tokens output_tokens cache_creation_input_tokens cache_read_input_tokens"
_NEEDS_TRUST = re.compile(r"env$|.*(Helper|AuthRefresh|CredentialExport)$")


def small_model(variables: Mapping[str, str], checkout: Path) -> str:
    return "haiku"  # an alias, which a gateway's or a cloud's settings map to their own name


def ask(call: ModelCall) -> ModelReply:
    """It runs in the checkout, whose settings may name a gateway."""
    # `@/some/path` in stored text would send that file.
    forced = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"} | _login(call)
    arguments = [*_OPTIONS, "--settings", json.dumps({"env": forced})]
    arguments += ["--system-prompt", call.system, "--json-schema", json.dumps(call.schema)]
    arguments += call.model_option
    # With its usual retries, a failure takes minutes.
    variables = {"CLAUDE_CODE_MAX_RETRIES": "2", **call.variables, **forced}
    status, output, errors = call.run(arguments, call.prompt, variables, call.checkout)
    result: Any = None
    with contextlib.suppress(ValueError):
        result = json.loads(output)
    if isinstance(result, list):  # every message of the run, when the person has set `verbose`
        result = result[-1] if result else None
    if not isinstance(result, dict):
        result = {"result": errors or output}
    failed = status or result.get("is_error")
    tokens = total(dict_of(result.get("usage")), *_TOKENS.split())
    if not failed and fits(result.get("structured_output"), call.schema):
        return ModelReply(result["structured_output"], tokens)
    if failed and not str(result.get("subtype")).startswith("error_max"):
        said = str(result.get("result") or errors).strip() or f"exit status {status}"
        if said.startswith("Not logged in") and not result.get("api_error_status"):
            raise NotLoggedIn(TITLE, _LOG_IN)
        raise failure(said, TITLE, _LOG_IN, "claude -p hello", result.get("api_error_status"))
    if failed or result.get("subtype") != "success":
        raise Malformed("")
    # The JSON may come as text, rather than through the client's tool for it.
    return ModelReply(from_prose(str(result.get("result") or ""), call.schema), tokens)


def _login(call: ModelCall) -> dict[str, str]:
    """A headless run ignores what the person said of the folder and of a key, so this does not."""
    home, chosen = call.variables.get("HOME", "~"), call.variables.get("CLAUDE_CONFIG_DIR")
    answers = object_at(Path(chosen or home, ".claude.json"))
    shared = call.checkout / ".claude" / "settings.json"
    if any(map(_NEEDS_TRUST.match, object_at(shared))) and not _is_trusted(call.checkout, answers):
        raise NoModel(
            f"There is no model: {shared} sets variables or a login, and {TITLE} has not been "
            "told to trust this folder. Run `claude` here once."
        )
    key, own = call.variables.get(_KEY, ""), Path(chosen or f"{home}/.claude", "settings.json")
    for file in (own, shared, shared.with_name("settings.local.json")):
        key = text_of(dict_of(object_at(file).get("env")).get(_KEY)) or key
    keys, ending = dict_of(answers.get("customApiKeyResponses")), key.strip()[-20:]
    if ending in (keys.get("approved") or ()):
        return {}
    return {_KEY: ""} if ending in (keys.get("rejected") or ()) or "oauthAccount" in answers else {}


def _is_trusted(checkout: Path, answers: dict[str, Any]) -> bool:
    projects = dict_of(answers.get("projects"))
    folders = (dict_of(projects.get(str(each))) for each in (checkout, *checkout.parents))
    return any(folder.get("hasTrustDialogAccepted") for folder in folders)


MODELS = Models(ask=ask, small_model=small_model)
