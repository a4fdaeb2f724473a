"""What a call to a model can come to."""

from typing import Any

from handoff_tui.errors import HandoffError

Schema = dict[str, Any]

_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}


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
