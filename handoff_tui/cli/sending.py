"""`handoff send`. Somebody waits for the wake, so the message leaves before any slow import."""

import os
import sys

from handoff_tui import locate
from handoff_tui.clients import surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.protocol import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_ANSWER_SECONDS = 2.5  # a working hub sends `busy` every two


def parse(arguments: list[str]) -> tuple[str, list[str], bool] | None:
    """The role, the words and whether to print JSON. None if Click has help or a complaint."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    before = arguments[:end]
    words = [word for word in before if word != "--json"] + arguments[end + 1 :]
    if len(words) < 2 or any(w == "--help" or w.startswith(("--json=", "--help=")) for w in before):
        return None
    return words[0], words[1:], "--json" in before


def free_text(words: "Sequence[str]") -> str:
    """The words as one text; a lone `-` reads it from stdin."""
    if list(words) == ["-"]:
        return sys.stdin.buffer.read(1 << 20).decode("utf-8-sig", "replace")
    return " ".join(words)


def send(role: str, words: "Sequence[str]", as_json: bool) -> None:
    parameters, call = {"role": role, "text": free_text(words)}, os.urandom(12).hex()
    try:
        sent = _to_running_hub(parameters, call)
    except OSError:  # the full client starts a hub or says why not; the id keeps it one message
        from handoff_tui.cli.caller import hub

        (client := hub()).caller["call"] = call
        sent = client.call("send", on_progress=None, **parameters)
    if as_json:
        from handoff_tui.cli.common import report

        report(sent, as_json)
    else:
        from handoff_tui.text import printable

        print(printable(sent["note"]), flush=True)


def _to_running_hub(parameters: dict[str, str], call: str) -> "Any":
    if not (checkout := locate.find_checkout(".")):
        raise FileNotFoundError
    sockets = locate.socket_folder(locate.data_folder(locate.project_id(checkout.marker)))
    caller = wire.caller(checkout.root) | surroundings.clues(os.environ)
    caller |= {"call": call, "check_settings": 1}
    hub = wire.Connection(os.path.join(sockets, wire.SOCKET), _ANSWER_SECONDS)
    try:
        request = {"method": "send", "parameters": parameters, "caller": caller}
        hub.open("call", _encoded(request).encode())
        word = "busy"
        while word == "busy":
            word, body = hub.receive()
    finally:
        hub.close()
    import json

    if word == "error":
        raise HandoffError(json.loads(body))
    return json.loads(body)


def _encoded(value: object) -> str:
    """Importing `json` takes as long as starting Python."""
    from _json import encode_basestring_ascii as quoted

    if isinstance(value, dict):
        return "{" + ",".join(f"{quoted(k)}:{_encoded(v)}" for k, v in value.items()) + "}"
    return quoted(value) if isinstance(value, str) else str(value)
