"""A long reply in pages, since a tool's result stays in the session's context for good."""

from mcp.server.mcpserver.exceptions import ToolError

from handoff_tui.events import REPLY_LIMIT

PAGED = (
    *("why", "search", "timeline", "pr", "memory"),
    *("graph_guide", "knowledge", "insights"),
)
"""Asking these again changes nothing, so no page need be kept."""

_ROOM = REPLY_LIMIT - 200


def page_number(given: object) -> int:
    if not str(given).isdecimal() or len(str(given)) > 6 or not int(str(given)):
        raise ToolError("`page` must be a whole number from 1. Correct that and call again.")
    return int(str(given))


def page_of(tool: str, reply: str, number: int) -> str:
    pages = [reply] if len(reply) <= REPLY_LIMIT else _split(reply)
    if number > len(pages):
        raise ToolError(f"There is no page {number}: the last is page {len(pages)}.")
    if number == len(pages):
        return pages[-1]
    if tool not in PAGED:
        return f"{pages[0]}\n[Cut. Ask a narrower question for the rest.]"
    more = f"Call {tool} again with the same arguments and page={number + 1} for more"
    return f"{pages[number - 1]}\n[Page {number} of {len(pages)}. {more}.]"


def _split(text: str) -> list[str]:
    """Before a line that is not indented, where there is one, so that an entry stays whole."""
    pages = []
    while len(text) > _ROOM:
        breaks = [at for at in range(_ROOM, _ROOM // 2, -1) if text[at - 1] == "\n"]
        end = next((at for at in breaks if text[at] != " "), breaks[0] if breaks else _ROOM)
        pages.append(text[:end].removesuffix("\n"))
        text = text[end:]
    return [*pages, text]
