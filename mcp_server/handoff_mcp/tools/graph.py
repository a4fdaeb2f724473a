"""Tools for asking the graph, and other roles."""

import asyncio

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_mcp.link import call, client_for
from handoff_tui import model
from handoff_tui.ask import tables
from handoff_tui.errors import HandoffError


async def ask_role(context: Context, role: str, question: str) -> str:
    """Ask a role a question. If it is not running, a stand-in answers from its records."""
    client = client_for(context)
    try:
        found = await asyncio.to_thread(
            client.call, "ask", role=role or "?", question=question, environment=model.environment()
        )
    except HandoffError as error:
        raise ToolError(str(error)) from error
    finally:
        client.cancel()  # if the tool call was cancelled, this ends the model's process
    return str(found["answer"])


def graph_guide(context: Context) -> str:
    """The graph's schema, Cypher examples and traps. Read it before query_graph."""
    return str(call(context, "graph_guide"))


def query_graph(context: Context, cypher: str) -> str:
    """Run read-only Cypher on all sessions' history."""
    result = call(context, "cypher", query=cypher)
    return tables.for_model(result["columns"], result["rows"], result["cut"])


TOOLS = [ask_role, graph_guide, query_graph]
