"""Python names and signatures. Run inside an installation, it prints JSON.

`list PACKAGE...` describes each public name; `check FILE` says which of those no longer hold.
"""

import ast
import contextlib
import dis
import functools
import importlib
import importlib.util
import inspect
import itertools
import json
import sys
from collections.abc import Iterator
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def listing(packages: list[str]) -> dict[str, str]:
    """Keys are `module`, `module:name` and `module:Class.member`."""
    found = {}
    for name, source in _modules(packages):
        if name.endswith(".__main__") and "__name__" not in source:  # importing would run it
            found[name] = "program"
            continue
        found[name], module = "module", importlib.import_module(name)
        for public in _defined(ast.parse(source).body):
            if hasattr(module, public):
                value = getattr(module, public)
                found[f"{name}:{public}"] = describe(value)
                for member in _members(value, packages):
                    found[f"{name}:{public}.{member}"] = describe_member(value, member)
    return found


def breaks(frozen: dict[str, str]) -> list[str]:
    faults: dict[str, str] = {}
    for name, old in frozen.items():
        try:
            new = _look_up(name, old)
        except Exception as error:
            faults[name] = f"is gone ({type(error).__name__}: {error})"
        else:
            if reason := incompatibility(old, new):
                faults[name] = f"{reason}: was `{old}`, is `{new}`"
    return [f"{name} {fault}" for name, fault in faults.items()]


def describe(value: Any, kind: str = "function", *, bound: bool = False) -> str:
    if inspect.isclass(value):
        kind = "class"
    elif not inspect.isroutine(value):
        return "value"
    elif inspect.iscoroutinefunction(value):
        kind = f"async {kind}"
    try:
        parameters = list(inspect.signature(value).parameters.values())
    except ValueError:  # it is a built-in's, as an exception's is
        return kind
    plain = [Parameter(p.name, p.kind, default=_default(p)) for p in parameters[bound:]]
    return f"{kind}{Signature(plain)}".replace("=Ellipsis", "=...")


def describe_member(owner: type, name: str) -> str:
    if not hasattr(owner, name):
        if not any(name in _instance_attributes(base) for base in owner.__mro__):
            raise AttributeError(f"{owner.__name__} has no `{name}`")
        return "value"
    if inspect.isfunction(raw := inspect.getattr_static(owner, name, None)):
        return describe(raw, "method", bound=True)
    is_callable = isinstance(raw, staticmethod | classmethod) or inspect.isclass(raw)
    return describe(getattr(owner, name)) if is_callable else "value"


def incompatibility(old: str, new: str) -> str:
    """Why something that worked on the old would fail on the new, if it would."""
    (was, _, old_parameters), (now, _, new_parameters) = old.partition("("), new.partition("(")
    if was == "value":
        return "must now be called" if now.endswith("method") else ""
    if now not in (was, was.replace("method", "function"), "class" if was == "function" else was):
        return "is another kind of thing"
    if not old_parameters or not new_parameters:
        return "" if old_parameters == new_parameters else "is made in another way"
    before, after = _parse(old_parameters), _parse(new_parameters)
    return ", ".join(_refusals(before, after))


def _refusals(before: list[Parameter], after: list[Parameter]) -> Iterator[str]:
    kinds, matched = {p.kind for p in after}, set()
    by_name = {p.name: p for p in after if p.kind not in (*_VARIADIC, Parameter.POSITIONAL_ONLY)}
    in_order = dict(enumerate(p for p in after if p.kind in _POSITIONAL))
    for place, old in enumerate(before):
        if old.kind in _VARIADIC:
            if old.kind not in kinds or (old.kind == _VARIADIC[0] and place in in_order):
                yield f"no longer takes `{old}`"
            continue
        new = in_order.get(place) if old.kind == _POSITIONAL[0] else by_name.get(old.name)
        if not new:
            yield f"lost `{old.name}`"
            continue
        matched.add(new.name)
        if old.kind in _POSITIONAL and in_order.get(place) is not new:
            yield f"moved `{old.name}`"
        elif old.default is not old.empty and new.default is new.empty:
            yield f"now needs `{old.name}`"
        elif old.default not in (old.empty, ..., new.default):
            yield f"changed the default of `{old.name}`"
    for new in after:
        if new.name not in matched and new.default is new.empty and new.kind not in _VARIADIC:
            yield f"now needs `{new.name}`"


def _parse(parameters: str) -> list[Parameter]:
    function = eval(f"lambda {parameters.removesuffix(')')}: None")
    return list(inspect.signature(function).parameters.values())


def _default(parameter: Parameter) -> Any:
    """`...` stands for a default that is not a literal."""
    if parameter.default is parameter.empty:
        return parameter.empty
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(repr(parameter.default))
    return ...


def _look_up(name: str, old: str) -> str:
    module, _, inner = name.partition(":")
    if old == "program":
        if not importlib.util.find_spec(module):
            raise ModuleNotFoundError(module)
        return old
    found = importlib.import_module(module)
    if not inner:
        return "module"
    public, _, member = inner.partition(".")
    value = getattr(found, public)
    return describe_member(value, member) if member else describe(value)


def _modules(packages: list[str]) -> Iterator[tuple[str, str]]:
    for package in packages:
        folder = Path(importlib.import_module(package).__path__[0])
        for path in sorted(folder.rglob("*.py")):
            name = ".".join(path.relative_to(folder.parent).with_suffix("").parts)
            yield name.removesuffix(".__init__"), path.read_text()


def _defined(body: list[ast.stmt]) -> Iterator[str]:
    """What a module only imports is not its to promise, unless `__all__` offers it."""
    names: list[str] = []
    for statement in body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.append(statement.name)
            case ast.Assign(targets=[ast.Name(id="__all__")]):
                names += ast.literal_eval(statement.value)
            case ast.Assign() | ast.AnnAssign():
                stored = (n for n in ast.walk(statement) if isinstance(n, ast.Name))
                names += [n.id for n in stored if isinstance(n.ctx, ast.Store)]
            case ast.If() | ast.Try():
                names += _defined(statement.body + statement.orelse)
    return (name for name in names if not name.startswith("_") or name == "__version__")


def _members(value: Any, packages: list[str]) -> list[str]:
    lineage = value.__mro__ if isinstance(value, type) else ()
    ours = tuple(base for base in lineage if base.__module__.partition(".")[0] in packages)
    names = {name for base in ours for name in (*vars(base), *_instance_attributes(base))}
    return sorted(name for name in names if not name.startswith("_"))


@functools.cache
def _instance_attributes(owner: type) -> set[str]:
    """Annotated fields, and whatever a method assigns to `self`."""
    names = set(inspect.get_annotations(owner))
    for function in filter(inspect.isfunction, vars(owner).values()):
        for load, store in itertools.pairwise(dis.get_instructions(function)):
            # From Python 3.13, one instruction may load two variables.
            loaded = load.argval[-1:] if isinstance(load.argval, tuple) else (load.argval,)
            if store.opname == "STORE_ATTR" and loaded == ("self",):
                names.add(store.argval)
    return names


if __name__ == "__main__":
    action, *given = sys.argv[1:]
    result = listing(given) if action == "list" else breaks(json.loads(Path(*given).read_text()))
    print(json.dumps(result))
