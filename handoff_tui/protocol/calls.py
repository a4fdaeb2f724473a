"""How a hub method is declared, so that mypy checks its request and reply at both ends.

A declaration is a function with no body. Calling it makes a `Call` for `HubClient.run`, and the
hub's `@serves` takes only a function with the same parameters and result. A reply's `note` is a
sentence for people: whatever a caller may act on is in the other keys.
"""

from collections.abc import Callable, Iterable
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
T = TypeVar("T")


class Call(Generic[R]):
    def __init__(self, method: str, parameters: dict[str, Any]) -> None:
        self.method, self.parameters = method, parameters

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call) and vars(self) == vars(other)


class Declared(Generic[P, R]):
    def __init__(self, signature: Callable[P, R]) -> None:
        self.name, self.__doc__ = signature.__name__, signature.__doc__

    def __call__(self, *args: P.args, **parameters: P.kwargs) -> Call[R]:
        return Call(self.name, parameters)


class Packed(dict[str, Any], Generic[R]):
    """A dataclass as it crosses the socket. Its class's `from_json` unpacks it."""


def pack(value: T, **more: object) -> Packed[T]:
    if to_json := getattr(value, "to_json", None):
        return Packed(to_json(), **more)
    names = value.__dataclass_fields__  # type: ignore[attr-defined]
    return Packed({name: getattr(value, name) for name in names}, **more)


def pack_all(values: Iterable[T]) -> list[Packed[T]]:
    return [pack(value) for value in values]


def pack_any(value: T | None) -> Packed[T] | None:
    return None if value is None else pack(value)
