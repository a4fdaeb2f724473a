"""Keys for Gemini CLI's tool calls, to which its hooks give no ids."""

import json
import os
from typing import Any

from handoff_tui.clients.fields import text_of
from handoff_tui.events import derive_id

OWN_TOOL = "mcp_handoff_"
DELEGATE = "invoke_agent"


def call_key(tool: str, arguments: dict[str, Any]) -> str:
    """Between a hook and the transcript, the client may complete a path or drop an argument."""
    name = os.path.basename(text_of(arguments.get("file_path")))
    same = arguments | {"file_path": name, "wait_for_previous": None}
    return derive_id(tool, json.dumps(same, sort_keys=True))
