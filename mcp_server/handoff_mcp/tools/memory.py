"""The tool for the six kinds of memory."""

from typing import Literal

from mcp.server.mcpserver import Context

from handoff_mcp.link import run
from handoff_tui.protocol import knowing_calls

View = Literal["working", "episodic", "semantic", "procedural", "temporal", "social"]


def memory(context: Context, view: View | None = None, role: str = "") -> str:
    """Who is on what; history; what stands; conventions; what replaced what; who owes whom."""
    views = run(context, knowing_calls.memory(view=view or "", role=role, limit=15 if view else 3))
    return "\n".join(
        "\n- ".join([f"{name}:", *([item["text"] for item in items] or ["nothing"])])
        for name, items in views.items()
    )


TOOLS = [memory]
