"""Calling Codex's model once, with no hooks, servers or shell, and nothing that it may write."""

import json
import tomllib
from typing import Any

from handoff_tui.clients import home_settings
from handoff_tui.clients.codex import rollouts
from handoff_tui.clients.codex.variables import NAME, TITLE
from handoff_tui.clients.fields import dict_of, object_in, text_of
from handoff_tui.clients.model_replies import ModelCall, Schema, failure, from_prose

_REMEDIES = f"Run `{NAME} login`.", f"{NAME} exec hello"
_OPTIONS = ("exec", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--json")
_FEATURES_OFF = """
hooks shell_tool unified_exec shell_snapshot apps plugins multi_agent view_image image_generation
goals memories sleep_tool computer_use browser_use tool_suggest unbounded_connection_retries
"""
_SETTINGS = (
    *("sandbox_mode=read-only", "approval_policy=never", "web_search=disabled", "notify=[]"),
    *("project_doc_max_bytes=0", "skills.include_instructions=false", "agents.enabled=false"),
    *(f"features.{name}=false" for name in _FEATURES_OFF.split()),
)


def ask(call: ModelCall) -> dict[str, Any]:
    config = home_settings.read(
        rollouts.home(call.variables) / "config.toml", tomllib.loads, "TOML"
    )
    # With no login, the client would try its vendor's servers for a long while.
    has_own_key = "model_provider" in config or call.variables.get("CODEX_API_KEY")
    if not has_own_key and call.run(["login", "status"], "", call.variables, call.folder).status:
        raise failure("not logged in", TITLE, *_REMEDIES)
    system, schema = call.folder / "system.md", call.folder / "schema.json"
    system.write_text(call.system, errors="replace")
    schema.write_text(json.dumps(_closed(call.schema)))
    servers = ", ".join(
        f"{json.dumps(name)}={{enabled=false}}" for name in config.get("mcp_servers", ())
    )
    chosen = [*_SETTINGS, f"mcp_servers={{{servers}}}", f"model_instructions_file={system}"]
    arguments = [
        *_OPTIONS,
        "--output-schema",
        str(schema),
        *(f"--config={each}" for each in chosen),
    ]
    arguments += [f"--model={call.model}"] if call.model else []
    done = call.run([*arguments, "-"], call.prompt, call.variables, call.folder)
    said, error = "", done.errors[-300:]
    for row in map(object_in, done.output.encode().splitlines()):
        if (item := dict_of(row.get("item"))).get("type") == "agent_message":
            said = text_of(item.get("text"))
        error = text_of(dict_of(row.get("error")).get("message")) or error
    if done.status:
        raise failure(error or f"exit status {done.status}", TITLE, *_REMEDIES)
    return from_prose(said, call.schema)


def _closed(schema: Schema) -> Schema:
    """Its vendor refuses a schema whose objects may have other properties."""
    if schema["type"] == "array":
        return schema | {"items": _closed(schema["items"])}
    if schema["type"] == "object":
        properties = {name: _closed(part) for name, part in schema["properties"].items()}
        return schema | {"properties": properties, "additionalProperties": False}
    return schema
