"""Calling Gemini CLI's model once, with no tools, extensions or servers."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients.fields import dict_of, object_in, text_of
from handoff_tui.clients.gemini import chats
from handoff_tui.clients.gemini.variables import NAME, TITLE
from handoff_tui.clients.model_replies import ModelCall, failure, from_prose

_REMEDIES = f"Run `{NAME}`, then /auth.", f"{NAME} -p hello"
_OPTIONS = (
    "--skip-trust",
    "--extensions=none",
    "--allowed-mcp-server-names=none",
    "--output-format=json",
)
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_FILE_REFERENCE = re.compile(r"(?<!\\)@")


def ask(call: ModelCall) -> dict[str, Any]:
    system, policy = call.folder / "system.md", call.folder / "policy.toml"
    wish = f"Reply with one JSON object and nothing else. Its schema: {json.dumps(call.schema)}"
    system.write_text(f"{call.system}\n\n{wish}", errors="replace")
    policy.write_text(_NO_TOOLS)
    session = str(uuid.uuid4())
    arguments = [
        *_OPTIONS,
        f"--admin-policy={policy}",
        f"--policy={policy}",
        f"--session-id={session}",
    ]
    arguments += [f"--model={call.model}"] if call.model else []
    # `@path` in stored text would send that file, and a leading slash would be a command.
    prompt = "Request:\n" + _FILE_REFERENCE.sub(r"\\@", call.prompt)
    variables = {
        "GEMINI_SYSTEM_MD": str(system),
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "NO_BROWSER": "1",
    }
    # The client keeps a note of every folder that it has run in, so this is always the same one.
    folder = Path(locate.private_folder(str(Path(locate.home_folder(), "model-calls"))))
    try:
        done = call.run(arguments, prompt, {**call.variables, **variables}, folder)
    finally:
        for chat in chats.home(call.variables).glob(f"tmp/*/chats/session-*-{session[:8]}.jsonl"):
            chat.unlink()
    report = done.errors if done.status else done.output
    result = object_in(report[report.rfind("\n{") + 1 :].encode())
    if done.status or "error" in result:
        error = text_of(dict_of(result.get("error")).get("message")) or done.errors[-300:]
        raise failure("not logged in" if done.status == 41 else error, TITLE, *_REMEDIES)
    return from_prose(text_of(result.get("response")), call.schema)
