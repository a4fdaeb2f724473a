"""Reading a client's lines. The SDK leaves what it cannot read unanswered, so that is done here."""

import json
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

from handoff_mcp import tool_events
from handoff_mcp.forwarding import Message, error_of, parameters, result_of
from handoff_tui.clients.surroundings import EVENT_TOOL
from handoff_tui.protocol.wire import PAYLOAD_LIMIT

_CALL_LIMIT = 1 << 20
_NESTING_LIMIT = 50
_END = 4096
_ID = re.compile(rb'(?<!\\)"id"\s*:\s*(-?\d{1,30}|"[^"\\\x00-\x1f]{0,200}")')
_EVENT = re.compile(rb'"name"\s*:\s*"%s"' % EVENT_TOOL.encode())
_TOO_LARGE = "This call is over handoff's limit of 1 MB. Nothing was done. Send less text."
_PARSE_ERROR, _INVALID = -32700, -32600


def is_event(message: Message) -> bool:
    return is_call(message) and parameters(message).get("name") == EVENT_TOOL


def is_call(message: Message) -> bool:
    return message.get("method") == "tools/call" and "id" in message


def read(stream: BinaryIO, write: Callable[[bytes], None]) -> Iterator[Message]:
    """The sound messages. Each other line is answered through `write`."""
    while line := stream.readline(_CALL_LIMIT):
        is_large = len(line) == _CALL_LIMIT and not line.endswith(b"\n")
        has_event = is_large and bool(_EVENT.search(line[:_END]))
        if has_event:
            line += stream.readline(PAYLOAD_LIMIT - len(line))
        if is_large and not line.endswith(b"\n"):
            write(_refuse_large(line, stream, has_event))
        elif line.strip():
            try:
                message = json.loads(line.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                write(error_of(_id_in(line), _PARSE_ERROR, "That line is not JSON."))
                continue
            if _is_sound(message):
                yield message
            else:
                write(error_of(_id_in(line), _INVALID, "That is not a JSON-RPC 2.0 message."))


def _refuse_large(start: bytes, stream: BinaryIO, has_event: bool) -> bytes:
    """Clients put the id first or last, so only the ends of the line are kept."""
    head, tail = start[:_END], start[-_END:]
    while not tail.endswith(b"\n") and (more := stream.readline(_CALL_LIMIT)):
        tail = (tail + more[-_END:])[-_END:]
    number = _id_in(head + tail)
    if has_event:  # an error would show in the person's session
        tool_events.note_skipped()
        return result_of({"id": number}, "")
    return error_of(number, _INVALID, _TOO_LARGE)


def _id_in(line: bytes) -> object:
    found = _ID.search(line)
    try:
        return json.loads(found[1]) if found else None
    except ValueError:
        return None


def _is_sound(message: object) -> bool:
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return False
    if "method" not in message:
        return "result" in message or "error" in message
    return (
        isinstance(message["method"], str)
        and type(message.get("id", 0)) in (int, str)
        and isinstance(message.get("params") or {}, dict)
        and (is_event(message) or _is_shallow(message, _NESTING_LIMIT))
    )


def _is_shallow(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels > 0 and all(_is_shallow(each, levels - 1) for each in inner)
