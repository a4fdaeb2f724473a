"""Between this machine's names, `ROLE` and `you`, and the team's, `PERSON/ROLE` and `PERSON`."""

from functools import lru_cache

from handoff_tui.errors import HandoffError
from handoff_tui.graph import sessions
from handoff_tui.graph.store import Role, Store
from handoff_tui.records import ANYONE, PERSON
from handoff_tui.sessions import roles
from handoff_tui.text import one_line

_LONGEST_PERSON = 24


def person_called(typed: str) -> str:
    name = roles.normalise(typed)
    if not _is_person(name):
        raise HandoffError(
            f"{one_line(typed, 40)!r} cannot be your name in a team. Give --as up to "
            f"{_LONGEST_PERSON} letters with no /, and none of {', '.join(roles.RESERVED)}."
        )
    return name


@lru_cache(maxsize=1_000)
def is_valid(name: str) -> bool:
    """Whether another hub could have made it."""
    person, slash, role = name.partition("/")
    is_role = bool(role) and roles.normalise(role) == role
    return roles.normalise(person) == person and _is_person(person) and (is_role or not slash)


def _is_person(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_PERSON and "/" not in name and name not in roles.RESERVED


class Names:
    def __init__(self, store: Store, person: str) -> None:
        self._store, self.person = store, person

    def shared(self, name: str) -> str:
        """What the team calls a role that has, or once had, this name here."""
        role = roles.find(self._store, name)
        return self.of(role) if role else name if "/" in name else f"{self.person}/{name}"

    def of(self, role: Role) -> str:
        if role.person or role.name == ANYONE:
            return role.name
        return self.person if role.name == PERSON else f"{self.person}/{role.name}"

    def is_mine(self, name: str) -> bool:
        return name.partition("/")[0] == self.person

    def here(self, name: str) -> Role:
        """On the lane: the role on this machine that one of this person's names means."""
        if name == ANYONE or "/" not in name:
            return roles.ensure(
                self._store, ANYONE if name == ANYONE else PERSON, seen=name != ANYONE
            )
        return roles.ensure(self._store, name.partition("/")[2], seen=False)

    def away(self, name: str, *, seen: bool = True) -> Role:
        """On the lane: the role on another machine. Being written to does not show that it ran."""
        key = roles.teammate_id(name)
        if not (role := self._store.roles.get(key)) or (seen and not role.seen):
            role = Role(key, name, seen=seen, person=name.partition("/")[0])
            sessions.save_role(self._store, role)
        return role
