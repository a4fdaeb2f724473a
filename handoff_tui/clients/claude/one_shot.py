"""Calling Claude Code's model once, with no tools, hooks or memory."""

import contextlib
import json
import re
from typing import Any

from handoff_tui.clients.model_replies import Malformed, ModelCall, failure, fits, from_prose

_OPTIONS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--permission-mode", "dontAsk", "--max-turns", "3"),
    *("--output-format", "json"),
)
_OF_THE_PARENT = re.compile(r"CLAUDE")
_OF_THE_PERSON = re.compile(
    r"CLAUDE_(CONFIG_DIR|CODE_(OAUTH_TOKEN$|USE_|SKIP_|CLIENT_|CERT_|PROXY_|DISABLE_|MAX_))"
)


def is_of_session(variable: str) -> bool:
    return bool(_OF_THE_PARENT.match(variable) and not _OF_THE_PERSON.match(variable))


def ask(call: ModelCall) -> dict[str, Any]:
    arguments = [
        *_OPTIONS,
        "--system-prompt",
        call.system,
        "--json-schema",
        json.dumps(call.schema),
    ]
    arguments += [f"--model={call.model}"] if call.model else []
    # Its own retries take minutes. And `@/some/path` in stored text would send that file.
    variables = {
        "CLAUDE_CODE_MAX_RETRIES": "2",
        **call.variables,
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    }
    status, output, errors = call.run(arguments, call.prompt, variables, call.folder)
    result: Any = None
    with contextlib.suppress(ValueError):
        result = json.loads(output)
    if isinstance(result, list):  # every message of the run, when the person has set `verbose`
        result = result[-1] if result else None
    if not isinstance(result, dict):
        result = {"result": errors or output}
    failed = status or result.get("is_error")
    if not failed and fits(result.get("structured_output"), call.schema):
        return dict(result["structured_output"])
    if failed and not str(result.get("subtype")).startswith("error_max"):
        said = str(result.get("result") or errors).strip() or f"exit status {status}"
        remedies = "Run `claude`, then /login.", "claude -p hello"
        raise failure(said, "Claude Code", *remedies, result.get("api_error_status"))
    if failed or result.get("subtype") != "success":
        raise Malformed("")
    # The JSON may come as text, rather than through the client's tool for it.
    return from_prose(str(result.get("result") or ""), call.schema)
