"""The server that the SDK runs: its tools and its instructions."""

import importlib
import os
import pkgutil
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from handoff_mcp import paging, tools
from handoff_tui import __version__
from handoff_tui.clients import surroundings
from handoff_tui.text import without_echo

INSTRUCTIONS = (
    "Other coding sessions work on this repository, each as a role. They see your diffs, "
    "never your reasons. Without being asked: call record_decision when you settle something "
    "others depend on; record_need when another role must do something for you; resolve_need "
    "when you have met one. Call why before undoing code you did not write, and search before "
    "deciding what may be decided already. News arrives by itself, marked [handoff]: do not poll."
)
_ALWAYS_LOADED = ("record_decision", "record_need", "resolve_need", "send_message")
_READ_ONLY = (*paging.PAGED, "catch_up", "query_graph")


class Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        listed = await super().list_tools()
        return [t.model_copy(update={"input_schema": _lean(t)}) for t in listed]

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        page = paging.page_number(arguments.get("page") or 1) if name in paging.PAGED else 1
        try:
            result = await super().call_tool(name, arguments, *rest, **more)
        except ToolError as error:
            if not isinstance(cause := error.__cause__, ValidationError):
                raise ToolError(without_echo(str(error))) from error.__cause__
            faults = "; ".join(f"`{fault['loc'][0]}`: {fault['msg']}" for fault in cause.errors())
            raise ToolError(f"{faults}. Nothing was done. Correct that and call again.") from cause
        for part in result.content if isinstance(result, CallToolResult) else ():
            if isinstance(part, TextContent):
                part.text = paging.page_of(name, part.text, page)
        return result


def build() -> Server:
    server = Server("handoff", instructions=INSTRUCTIONS, version=__version__, log_level="ERROR")
    for module in pkgutil.iter_modules(tools.__path__):
        for tool in importlib.import_module(f"{tools.__name__}.{module.name}").TOOLS:
            meta = surroundings.tool_meta(always_loaded=tool.__name__ in _ALWAYS_LOADED)
            description = " ".join(tool.__doc__.split())
            hints = ToolAnnotations(read_only_hint=True) if tool.__name__ in _READ_ONLY else None
            server.add_tool(
                tool, description=description, annotations=hints, meta=meta, structured_output=False
            )
    return server


def main() -> None:
    serve(build())


def warm(server: Server) -> None:
    """Load what a first request would, with no thread left over, since workers are forked."""
    anyio.run(server.list_tools)


def serve(server: Server) -> None:
    os.environ[surroundings.IN_SESSION] = "1"
    # Codex and Gemini CLI start it in every folder. Where `init` has not run, it offers nothing.
    is_wanted = surroundings.is_set_up(surroundings.of_server())
    (server if is_wanted else Server("handoff", version=__version__, log_level="ERROR")).run()


def _lean(tool: Tool) -> dict[str, Any]:
    """Every session pays for these bytes: drop titles, defaults and the spelling of optional."""
    schema, properties = tool.input_schema, {}
    for name, described in schema.get("properties", {}).items():
        plain = next(iter(described.get("anyOf", [])), described)
        properties[name] = {k: v for k, v in plain.items() if k not in ("title", "default")}
    properties |= {"page": {"type": "integer"}} if tool.name in paging.PAGED else {}
    return {k: v for k, v in schema.items() if k != "title"} | {"properties": properties}


if __name__ == "__main__":
    main()
