"""A call to a client's model, and the reading of its reply."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from handoff_tui.clients.fields import object_in
from handoff_tui.clients.model_errors import Malformed

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
SWITCH: Schema = {"type": "boolean"}

_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int}
_OPENING = re.compile(r'\{\s*["}]')
_OPENINGS_TRIED = 20


class Finished(NamedTuple):
    status: int
    output: str
    errors: str

    def rows(self) -> Iterator[dict[str, Any]]:
        """Of an output that has one JSON object a line."""
        return map(object_in, self.output.encode().splitlines())


class Runner(Protocol):
    """Runs the client's program until it ends, the call times out, or the caller gives up."""

    def __call__(
        self,
        arguments: Sequence[str],
        given: str,
        variables: Mapping[str, str],
        folder: Path,
        /,
        retry_mark: str = "",
    ) -> Finished:
        """A client that would retry for minutes is ended once it has printed `retry_mark` twice."""


@dataclass(frozen=True)
class ModelCall:
    system: str
    prompt: str
    schema: Schema
    model: str
    """Empty for the one that the person uses."""
    variables: Mapping[str, str] = field(repr=False)
    checkout: Path
    """Its settings may name a gateway or a login."""
    folder: Path
    """An empty one, which goes when the call ends."""
    run: Runner

    @property
    def instructions(self) -> str:
        """The system prompt, for a program that cannot be given a schema."""
        wish = "Reply with one JSON object and nothing else. Its schema:"
        return f"{self.system}\n\n{wish} {json.dumps(self.schema)}"

    @property
    def whole_prompt(self) -> str:
        """For a program that takes no system prompt either."""
        return f"{self.instructions}\n\n{self.prompt}"

    @property
    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []


class ModelReply(NamedTuple):
    fields: dict[str, Any]
    """They fit the schema."""
    tokens: int = 0
    """Sent and received together."""


def object_of(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def fits(value: Any, schema: Schema) -> bool:
    if not isinstance(value, _TYPES[schema["type"]]) or value not in schema.get("enum", [value]):
        return False
    if isinstance(value, list):
        return all(fits(item, schema["items"]) for item in value)
    if isinstance(value, dict):
        return all(fits(value.get(name), part) for name, part in schema["properties"].items())
    return True


def from_prose(prose: str, schema: Schema) -> dict[str, Any]:
    """The reply of a model that wrote its JSON as text, perhaps fenced or after some words."""
    prose, is_json = prose.rpartition("</think>")[2].strip(), False
    for opening in islice(_OPENING.finditer(prose), _OPENINGS_TRIED):
        with contextlib.suppress(ValueError, RecursionError):
            written = json.JSONDecoder().raw_decode(prose, opening.start())[0]
            if fits(written := _less_bad_items(written, schema), schema):
                return dict(written)
            is_json = True
    raise Malformed("" if is_json else prose)


def _less_bad_items(reply: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """A small model leaves out empty lists, and one bad item should not cost the good ones."""
    for name, part in schema["properties"].items():
        if isinstance(reply.get(name), list) and (item := part.get("items", {})).get("properties"):
            empty: Schema = {
                key: [] for key, field in item["properties"].items() if "items" in field
            }
            whole = [empty | each for each in reply[name] if isinstance(each, dict)]
            reply[name] = [each for each in whole if fits(each, item)] or reply[name]
    return reply
