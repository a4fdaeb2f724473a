"""Tools for asking the graph, and other roles."""

import asyncio

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_mcp.link import client_for, run
from handoff_tui.ask import tables
from handoff_tui.clients import known, surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.knowledge import entity_wording, insights_wording
from handoff_tui.protocol import asking_calls, knowing_calls


async def ask_role(context: Context, role: str, question: str) -> str:
    """Ask a role a question. If it is not running, a stand-in answers from its records."""
    client = client_for(context)
    try:
        request = asking_calls.ask(
            role=role or "?",
            question=question,
            environment=known.environment(surroundings.server_pids()[0]),
        )
        found = await asyncio.to_thread(client.run, request)
    except HandoffError as error:
        raise ToolError(str(error)) from error
    finally:
        client.cancel()  # if the tool call was cancelled, this ends the model's process
    return found["answer"]


def graph_guide(context: Context) -> str:
    """The graph's schema, Cypher examples and traps. Read it before query_graph."""
    return run(context, asking_calls.graph_guide())


def query_graph(context: Context, cypher: str) -> str:
    """Run read-only Cypher on all sessions' history."""
    result = run(context, asking_calls.cypher(query=cypher))
    return tables.for_model(result["columns"], result["rows"], result["cut"])


def knowledge(context: Context, name: str = "") -> str:
    """The project's concepts and facts. With name: one concept, its history and records."""
    return "\n".join(
        entity_wording.lines(run(context, knowing_calls.knowledge(name=name, limit=15)))
    )


def insights(context: Context, between: list[str] | None = None) -> str:
    """Entangled roles, key work, themes, who is waited on. between: two roles, files, refs or
    concepts, to see how they connect."""
    return "\n".join(
        insights_wording.lines(run(context, knowing_calls.insights(between=between or [])))
    )


TOOLS = [ask_role, graph_guide, query_graph, knowledge, insights]
