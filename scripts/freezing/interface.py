"""The parts of an interface as flat lists, each `{what: its form}`, and comparing two of them."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from scripts.freezing.plugin_session import PluginSession
from scripts.freezing.sandbox import Sandbox

Listing = dict[str, str]
Replies = dict[str, Listing]

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
_TO_ANY_RECORD = re.compile(r"(\[:(?:CITES|REPLIES_TO|LEARNED)\]->)\(:\w+\)")
_WIDER = {"value": "values"}


def losses(old: Listing, new: Listing) -> list[str]:
    """What a caller of the old would miss in the new."""
    faults = []
    for name, was in old.items():
        if name not in new:
            faults.append(f"{name} is gone")
        elif not _serves(was, new[name]):
            faults.append(f"{name} was {was}, and is {new[name]}")
    for name, form in new.items():
        owner = name.rpartition(" <argument" if name.endswith(">") else " ")[0]
        if name not in old and form.startswith("required") and owner in old:
            faults.append(f"{name} is new and required")
    return faults


def commands(sandbox: Sandbox) -> Listing:
    programs = dict.fromkeys(sandbox.installation.programs, "command")
    return programs | sandbox.declared_commands()


def settings(sandbox: Sandbox) -> Listing:
    """Each setting in the manual, with its default as TOML."""
    rows = re.findall(
        r"^[-|] `(\w+)(?:=|` \| `)(.*?)`", sandbox.installation.manual["settings"], re.M
    )
    return dict(rows)


def tools(session: PluginSession) -> Listing:
    found = {}
    for tool in session.request("tools/list")["tools"]:
        found[tool["name"]], schema = "tool", tool["inputSchema"]
        for name, about in schema["properties"].items():
            required = "required " if name in schema.get("required", ()) else ""
            found[f"{tool['name']} {name}"] = required + about.get("type", "anything")
            found |= {f"{tool['name']} {name} = {each}": "choice" for each in about.get("enum", ())}
    return found


def graph(sandbox: Sandbox) -> Listing:
    """The labels, edges and properties in use."""
    nodes = sandbox.rows(
        "MATCH (n) UNWIND labels(n) AS label UNWIND keys(n) AS key RETURN DISTINCT label, key"
    )
    edges = sandbox.rows(
        "MATCH (a)-[e]->(b) RETURN DISTINCT labels(a)[0], type(e), labels(b)[0], keys(e)"
    )
    found = {f"(:{label})": "label" for label, _ in nodes}
    found |= {f"(:{label}).{key}": "property" for label, key in nodes if label != "Record"}
    for source, kind, target, keys in edges:
        found[f"(:{source})-[:{kind}]->(:{target})"] = "edge"
        found |= {f"[:{kind}].{key}": "property" for key in keys}
    return dict(sorted(found.items()))


def graph_losses(old: Listing, new: Listing) -> list[str]:
    """Some edges lead to any record. Which kinds the story meets depends on what is told."""

    def general(names: Listing) -> Listing:
        return {_TO_ANY_RECORD.sub(r"\1(record)", name): form for name, form in names.items()}

    return losses(general(old), general(new))


def command_replies(sandbox: Sandbox, lines: list[str]) -> Replies:
    found = {}
    for line in lines:
        words = shlex.split(_filled(line, sandbox))[1:]
        done = sandbox.attempt(*map(sandbox.localise, words))
        # `doctor` answers in JSON also when it fails.
        is_json = done.stdout.startswith(("{", "["))
        found[line] = keys(json.loads(done.stdout)) if is_json else {"error": done.stderr}
    return found


def _filled(line: str, sandbox: Sandbox) -> str:
    if "<server>" in line:
        return line.replace("<server>", sandbox.team_server())
    if "<open need>" in line:
        need = sandbox.json("need", "anyone", "Add filters")
        return line.replace("<open need>", need["record"]["ref"])
    return line.replace("<session>", sandbox.sessions[1].id)


def keys(reply: Any) -> Listing:
    """Each path into the reply, such as `$.roles[].name`, with the types found there."""
    types: dict[str, set[str]] = {}
    for path, kind in _walk(reply, "$"):
        types.setdefault(path, set()).add(kind)
    return {path: " or ".join(sorted(kinds)) for path, kinds in sorted(types.items())}


def _walk(value: Any, path: str) -> Iterator[tuple[str, str]]:
    yield path, _TYPES.get(type(value), "number")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _walk(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(inner, f"{path}[]")


def _serves(was: str, now: str) -> bool:
    if now.startswith("required") and not was.startswith("required"):
        return False
    before, after = (set(form.removeprefix("required ").split(" or ")) for form in (was, now))
    before -= {"null"}  # it says nothing of the type
    return all(kind in after or _WIDER.get(kind) in after for kind in before)
