"""Calling Codex's model once, with no hooks, servers or shell, and nothing that it may write."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff_tui.clients import home_settings
from handoff_tui.clients.codex import rollouts
from handoff_tui.clients.codex.variables import NAME, TITLE
from handoff_tui.clients.fields import dict_of, text_of, total
from handoff_tui.clients.interface import Models
from handoff_tui.clients.model_errors import NotLoggedIn, failure
from handoff_tui.clients.model_replies import ModelCall, ModelReply, Schema, from_prose

_LOG_IN = f"Run `{NAME} login`."
_SMALL = "gpt-6-luna"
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


def small_model(variables: Mapping[str, str], checkout: Path) -> str:
    """Another provider has other names, and only the one that the person uses is sure to work."""
    config = _config(variables)
    return text_of(config.get("model")) if _has_own_provider(config) else _SMALL


def ask(call: ModelCall) -> ModelReply:
    """It runs outside the checkout, whose settings cannot choose a provider or a login."""
    config, variables = _config(call.variables), dict(call.variables)
    if not _has_own_provider(config):
        if not call.run(["login", "status"], "", variables, call.folder).status:
            variables.pop("CODEX_API_KEY", None)  # only a headless run prefers it to the login
        elif not variables.get("CODEX_API_KEY"):
            raise NotLoggedIn(TITLE, _LOG_IN)  # it would try its vendor's servers for a long while
    system, schema = call.folder / "system.md", call.folder / "schema.json"
    system.write_text(call.system, errors="replace")
    schema.write_text(json.dumps(_closed(call.schema)))
    servers = ", ".join(
        f"{json.dumps(name)}={{enabled=false}}" for name in config.get("mcp_servers", ())
    )
    chosen = [*_SETTINGS, f"mcp_servers={{{servers}}}", f"model_instructions_file={system}"]
    arguments = [*_OPTIONS, "--output-schema", str(schema)]
    arguments += [*(f"--config={each}" for each in chosen), *call.model_option]
    done = call.run([*arguments, "-"], call.prompt, variables, call.folder)
    said, error, tokens = "", done.errors[-300:], 0
    for row in done.rows():
        if (item := dict_of(row.get("item"))).get("type") == "agent_message":
            said = text_of(item.get("text"))
        error = text_of(dict_of(row.get("error")).get("message")) or error
        tokens += total(dict_of(row.get("usage")), "input_tokens", "output_tokens")
    if done.status:
        raise failure(error or f"exit status {done.status}", TITLE, _LOG_IN, f"{NAME} exec hello")
    return ModelReply(from_prose(said, call.schema), tokens)


def _config(variables: Mapping[str, str]) -> dict[str, Any]:
    return home_settings.read(rollouts.home(variables) / "config.toml", tomllib.loads, "TOML")


def _has_own_provider(config: dict[str, Any]) -> bool:
    return bool(config.get("model_provider", "openai") != "openai")


def _closed(schema: Schema) -> Schema:
    """Its vendor refuses a schema whose objects may have other properties."""
    if schema["type"] == "array":
        return schema | {"items": _closed(schema["items"])}
    if schema["type"] == "object":
        properties = {name: _closed(part) for name, part in schema["properties"].items()}
        return schema | {"properties": properties, "additionalProperties": False}
    return schema


MODELS = Models(ask=ask, small_model=small_model)
