"""A call to a client's model, and what it can come to."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from handoff_tui.errors import HandoffError
from handoff_tui.text import one_line

Schema = dict[str, Any]

_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}
_NO_LOGIN = re.compile(r"not logged in|/login|authenticat|api key|oauth|\b401\b", re.IGNORECASE)
_LIMITED = re.compile(r"(rate|usage).limit|limit reached|hit your .*limit|\b429\b", re.IGNORECASE)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


class Runner(Protocol):
    """Runs the client's program until it ends, the call times out, or the caller gives up."""

    def __call__(
        self, arguments: Sequence[str], given: str, variables: Mapping[str, str], folder: Path, /
    ) -> Finished: ...


@dataclass(frozen=True)
class ModelCall:
    system: str
    prompt: str
    schema: Schema
    model: str
    variables: Mapping[str, str] = field(repr=False)
    folder: Path
    """An empty one, which goes when the call ends."""
    run: Runner


class ModelError(HandoffError):
    """The model gave no usable reply."""


class NoModel(ModelError):
    """There is no client, or no login."""


class Malformed(ModelError):
    def __init__(self, prose: str) -> None:
        super().__init__("The model's reply was malformed: not the JSON asked for. Try again.")
        self.prose = prose
        """What it wrote instead, if anything. A caller that can check it may still use it."""


def fits(value: Any, schema: Schema) -> bool:
    if not isinstance(value, _TYPES[schema["type"]]):
        return False
    if isinstance(value, list):
        return all(fits(item, schema["items"]) for item in value)
    if isinstance(value, dict):
        return all(fits(value.get(name), part) for name, part in schema["properties"].items())
    return True


def failure(said: str, title: str, log_in: str, check: str, status: object = "") -> ModelError:
    """The error for what a client said as it failed. `check` is a command to try."""
    said = one_line(said, 300)
    if _LIMITED.search(f"{status} {said}"):
        return ModelError(f"The model's rate limit is reached ({said}). Try again later.")
    if _NO_LOGIN.search(f"{status} {said}"):
        return NoModel(
            f"There is no model: {title} is not logged in, or its key was refused. {log_in}"
        )
    return ModelError(
        f"The model call failed: {said}. Check that `{check}` works, "
        f"and that {title} is up to date."
    )


def from_prose(prose: str, schema: Schema) -> dict[str, Any]:
    """The reply of a model that wrote its JSON as text."""
    prose = prose.strip()
    with contextlib.suppress(ValueError):
        fenced = _FENCED.fullmatch(prose)
        if fits(written := json.loads(fenced[1] if fenced else prose), schema):
            return dict(written)
        prose = ""
    raise Malformed(prose)
