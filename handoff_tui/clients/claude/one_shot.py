"""Calling Claude Code's model once, with no tools, hooks or memory."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from handoff_tui.clients.model_replies import Malformed, ModelError, NoModel, Schema, fits
from handoff_tui.text import one_line

PROGRAM = "claude"
TITLE = "Claude Code"

_OPTIONS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--permission-mode", "dontAsk", "--max-turns", "3"),
    *("--output-format", "json"),
)
_OF_THE_PARENT = re.compile(r"CLAUDE")
_OF_THE_PERSON = re.compile(
    r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_TOKEN$|USE_|SKIP_|CLIENT_|CERT_|PROXY_|DISABLE_|MAX_))"
)
_NO_LOGIN = re.compile(r"not logged in|/login|authenticat|api key|oauth|\b401\b", re.IGNORECASE)
_LIMITED = re.compile(r"(rate|usage).limit|limit reached|hit your .*limit|\b429\b", re.IGNORECASE)


def is_of_session(variable: str) -> bool:
    """Whether it belongs to the session that we run in, and not to the person's login."""
    return bool(_OF_THE_PARENT.match(variable) and not _OF_THE_PERSON.match(variable))


def arguments(system: str, schema: Schema, model: str) -> list[str]:
    chosen = [f"--model={model}"] if model else []
    return [*_OPTIONS, "--system-prompt", system, "--json-schema", json.dumps(schema), *chosen]


def variables(given: Mapping[str, str]) -> dict[str, str]:
    # Its own retries take minutes. And `@/some/path` in stored text would send that file.
    return {"CLAUDE_CODE_MAX_RETRIES": "2", **given, "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def reply(status: int, output: str, errors: str, schema: Schema) -> dict[str, Any]:
    result: Any = None
    with contextlib.suppress(ValueError):
        result = json.loads(output)
    if isinstance(result, list):  # every message of the run, when the person has set `verbose`
        result = result[-1] if result else None
    if not isinstance(result, dict):
        result = {"result": errors or output}
    failed = status or result.get("is_error")
    if not failed and fits(result.get("structured_output"), schema):
        return dict(result["structured_output"])
    said = one_line(str(result.get("result") or errors), 300)
    cause = f"{result.get('api_error_status')} {said}" if failed else ""
    if _LIMITED.search(cause):
        raise ModelError(f"The model's rate limit is reached ({said}). Try again later.")
    if _NO_LOGIN.search(cause):
        raise NoModel(
            "There is no model: Claude Code is not logged in, or its key was refused. "
            "Run `claude`, then /login."
        )
    if failed and not str(result.get("subtype")).startswith("error_max"):
        raise ModelError(
            f"The model call failed: {said or f'exit status {status}'}. "
            "Check that `claude -p hello` works, and that Claude Code is up to date."
        )
    if failed or result.get("subtype") != "success":
        raise Malformed("")
    prose = str(result.get("result") or "").strip()
    with contextlib.suppress(ValueError):
        # The JSON may come as text, rather than through the client's tool for it.
        if fits(written := json.loads(prose), schema):
            return dict(written)
        prose = ""
    raise Malformed(prose)
