"""The team's machines, and the letters that keep their refs apart."""

import os
from itertools import product

from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id
from handoff_tui.refs import MACHINE_LETTERS
from handoff_tui.team.changes import Member, Outgoing, outgoing
from handoff_tui.team.ledger import Ledger

_MOST = 1_000


class Members:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def present(self) -> list[Member]:
        return [member for _, member in self._by_letter().values() if not member.has_left]

    def take(self, members: list[Member]) -> None:
        """A letter is its first claimant's."""
        known, number = self._by_letter(), self._ledger.now.round
        for member in members:
            seen, holder = known.get(member.letter, (0, member))
            if (seen != number or holder.machine == member.machine) and len(known) < _MOST:
                known[member.letter] = number, member
        self._ledger.note(members=[f"{n} {each.model_dump_json()}" for n, each in known.values()])

    def own_letter(self) -> str:
        """Empty until the server has this machine under this person's name."""
        now = self._ledger.now
        own = (m for seen, m in self._by_letter().values() if seen == now.round and not m.has_left)
        wanted = now.machine, now.person, tuple(now.remotes)
        return next((m.letter for m in own if (m.machine, m.person, m.remotes) == wanted), "")

    def claim(self, *, has_left: bool = False) -> list[Outgoing]:
        """This machine's, after those that the server has lost."""
        now, known = self._ledger.now, self._by_letter()
        others = {k: entry for k, entry in known.items() if entry[1].machine != now.machine}
        lost = [outgoing(member) for seen, member in others.values() if seen != now.round]
        letter = self._free(set(others))
        own = Member(
            letter=letter,
            machine=now.machine,
            person=now.person,
            has_left=has_left,
            remotes=tuple(now.remotes),
        )
        is_held = letter in known and known[letter][0] == now.round
        return [*lost, outgoing(own, f":{os.urandom(6).hex()}" if is_held else "")]

    def _free(self, taken: set[str]) -> str:
        now = self._ledger.now
        if now.letter and now.letter not in taken:
            return now.letter
        for length in (1, 2, 3):
            if free := set(map("".join, product(MACHINE_LETTERS, repeat=length))) - taken:
                # Not the first free one, or an emptied server would give it out again.
                return min(free, key=lambda letter: derive_id(now.machine, letter))
        raise HandoffError("This team has too many machines. Start another with --team NAME.")

    def _by_letter(self) -> dict[str, tuple[int, Member]]:
        entries = (entry.split(" ", 1) for entry in self._ledger.now.members)
        members = ((int(seen), Member.model_validate_json(text)) for seen, text in entries)
        return {member.letter: (seen, member) for seen, member in members}
