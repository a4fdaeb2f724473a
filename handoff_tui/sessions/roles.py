"""Role names: finding, making up, addressing and changing them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz.distance import OSA

from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id
from handoff_tui.graph import sessions
from handoff_tui.graph.store import Role, Store
from handoff_tui.records import ANYONE, COORDINATOR, PERSON
from handoff_tui.redaction.redact import redact
from handoff_tui.text import one_line

EVERYONE = "all"
_THE_PERSON = (PERSON, "person", "the-person")  # briefings call them "the person"
RESERVED = (*_THE_PERSON, COORDINATOR, EVERYONE, ANYONE)
_NAME_LIMIT = 40
_COLOURS = "amber azure coral ebony hazel indigo ivory jade lilac olive ruby sable scarlet teal"
_ANIMALS = "badger crane falcon gecko heron ibis koala lynx marten newt otter puffin raven wren"


def normalise(name: str) -> str:
    """One lower-case word, so that a name can be typed after a command."""
    return as_one_word(redact(name[:200]))


def as_one_word(name: str) -> str:
    folded = unicodedata.normalize("NFC", name).lower()
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" or c in "_./" else " " for c in folded)
    return "-".join(kept.split())[:_NAME_LIMIT].strip("-")


def mention_of(*names: str) -> re.Pattern[str]:
    """Any of the names in a text, but not as part of a longer one."""
    return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, names))})(?![\w-])")


def find(store: Store, name: str) -> Role | None:
    """One of this machine's, or else a teammate's."""
    return _own(store, name) or store.roles.get(teammate_id(_in_the_team(name)))


def _own(store: Store, name: str) -> Role | None:
    wanted, own = normalise(name), (role for role in store.roles.values() if not role.person)
    return next((role for role in own if wanted in (role.name, *role.aliases)), None)


def teammate_id(name: str) -> str:
    return derive_id("teammate", name)


def _in_the_team(name: str) -> str:
    return "/".join(map(normalise, name.split("/", 1)))


def ensure(store: Store, name: str, *, named: bool = True, seen: bool = True) -> Role:
    role = _own(store, name)
    if role and (role.seen or not seen):
        return role
    name = normalise(name)
    # Mail may already wait for it, perhaps under an earlier name.
    role = (
        replace(role, seen=True) if role else Role(derive_id("role", name), name, [], named, seen)
    )
    sessions.save_role(store, role)
    return role


def require(store: Store, name: str) -> Role:
    if role := find(store, name):
        return role
    raise HandoffError(f"There is no role {one_line(name, _NAME_LIMIT)!r}. {known_names(store)}")


def id_of(store: Store, name: str) -> str:
    """For a filter, in which no name means every role."""
    return require(store, name).id if name else ""


def made_up_name(store: Store, session: str) -> str:
    """A readable name that no role has had."""
    colours, animals = _COLOURS.split(), _ANIMALS.split()
    colour, animal = divmod(int(derive_id(session), 16), len(animals))
    taken = {name for role in store.roles.values() for name in (role.name, *role.aliases)}
    base = f"{colours[colour % len(colours)]}-{animals[animal]}"
    return next(name for name in with_suffixes(base) if name not in taken)


def with_suffixes(name: str) -> Iterator[str]:
    if name not in RESERVED:
        yield name
    for number in range(2, 1_000_000):
        yield f"{name[: _NAME_LIMIT - len(str(number)) - 1]}-{number}"


def address(store: Store, name: str) -> Role:
    """The role that a name means. A new name waits; a near miss is refused."""
    wanted = normalise(name)
    if not wanted or wanted in (COORDINATOR, EVERYONE, ANYONE):
        raise HandoffError(f"{one_line(name, 40)!r} is not one role. {known_names(store)}")
    if wanted in (*_THE_PERSON, store.person):
        return _own(store, wanted) or ensure(store, PERSON)
    person, _, bare = _in_the_team(name).partition("/")
    if bare and person == store.person and not _own(store, name):
        return address(store, bare)
    if role := find(store, name):
        return role
    if bare and store.person:
        return _of_teammate(store, person, bare)
    for role in store.roles.values():
        if (
            role.seen
            and role.name != PERSON
            and role.person in ("", role.name)
            and _near(wanted, role.name)
        ):
            raise HandoffError(
                f"There is no role {wanted!r}. Did you mean {role.name!r}? Nothing was sent. "
                f"{known_names(store)}"
            )
    return ensure(store, wanted, seen=False)


def address_mail(store: Store, name: str) -> Role:
    """As `address`, but one's own role may be running on another of one's machines."""
    bare = _in_the_team(name).removeprefix(f"{store.person}/")
    there = store.roles.get(teammate_id(f"{store.person}/{bare}"))
    if there and there.seen and bare not in RESERVED:
        here = _own(store, bare)
        last = sessions.latest_of(store, here.id) if here else None
        if not last or (last.state == "ended" and there.id in store.teammates):
            return there
    role = address(store, name)
    if role.person and not store.person:
        raise HandoffError(
            f"{role.name} is in a team that this machine has left. Nothing was sent. "
            "`handoff team join` rejoins it."
        )
    return role


def _of_teammate(store: Store, person: str, bare: str) -> Role:
    people = sorted({role.person for role in store.roles.values() if role.person} | {store.person})
    if person not in people:
        raise HandoffError(
            f"Nobody in the team is called {person!r}. Nothing was sent. "
            f"Its people: {', '.join(people)}."
        )
    if bare in _THE_PERSON:
        return address(store, person)
    if bare in RESERVED:
        raise HandoffError(
            f"'{person}/{bare}' is not one role. Nothing was sent. {known_names(store)}"
        )
    for role in store.roles.values():
        if role.person == person and role.seen and _near(bare, role.name.partition("/")[2]):
            raise HandoffError(
                f"There is no role '{person}/{bare}'. Did you mean {role.name!r}? Nothing was sent."
            )
    role = Role(teammate_id(name := f"{person}/{bare}"), name, seen=False, person=person)
    sessions.save_role(store, role)
    return role


def known_names(store: Store) -> str:
    roles = [r for r in store.roles.values() if r.seen and r.name not in RESERVED]
    names = sorted(r.name for r in roles if r.named) + [r.name for r in roles if not r.named][-5:]
    return f"Known roles: {', '.join(names[:30])}." if names else "No session has started yet."


def rename(store: Store, role: Role, name: str) -> Role:
    new, holder = normalise(name), find(store, name)
    if role.person:
        raise HandoffError(f"{role.name} is on another machine. Rename it there.")
    if role.name in RESERVED or new in RESERVED or not new:
        raise HandoffError(f"{', '.join(RESERVED)} and the empty name are reserved. Pick another.")
    if holder and holder.id != role.id:
        if holder.seen:
            raise HandoffError(f"There is already a role {new!r}. Pick another name.")
        sessions.merge_role(store, holder, role)
    aliases = [alias for alias in (*role.aliases, role.name) if alias != new]
    renamed = replace(role, name=new, aliases=aliases, named=True)
    sessions.save_role(store, renamed)
    return renamed


def _near(typed: str, known: str) -> bool:
    if _unnumbered(typed) == _unnumbered(known):
        return False  # worker-2 is no misspelling of worker-1
    shorter = min(len(typed), len(known))
    allowed = 2 if shorter >= 6 else 1 if shorter >= 3 else 0
    return bool(OSA.distance(typed, known) <= allowed)


def _unnumbered(name: str) -> str:
    return re.sub(r"-?\d+$|-\w$", "", name)
