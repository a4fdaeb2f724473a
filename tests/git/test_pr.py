"""A branch's description, from work as it really goes."""

from tests.support.commits import commit
from tests.support.world import git

OPTIONS = """Floats drift in refund(). I see two options:

1. Store integer cents everywhere, which needs a migration.
2. Round with Decimal at the edges, which is a smaller change.
"""
CLOSING = """Done.

## Summary

| File | Lines |
|---|---|
| `refund.py` | 3 |

I used **Decimal** in the refund rather than round(), because round() loses half cents on floats.
"""


def test_pr_says_what_a_bare_answer_meant_and_gives_reasons_that_were_only_said(world):
    session = world.session("backend")
    session.prompt("Rewrite the greeting")
    session.write("hello.py", "GREETING = 'Hello there'\n")
    session.stop()
    commit(world.root, "On the base")
    session.prompt("/format")
    session.shell("git switch -qc format")
    session.write("hello.py", "GREETING = 'Hello again'\n")
    session.stop()
    commit(world.root, "Format")
    session.prompt("ok")
    session.write("hello.py", "GREETING = 'Hello at last'\n")
    commit(world.root, "Format more")
    other = world.run("pr").stdout
    assert "/format" in other and "Rewrite" not in other and "Done" not in other
    git(world.root, "switch", "-q", "main")

    session.prompt(f"Keep a ledger in {world.root}/ledger.py")
    session.decide("The ledger is append-only", "Auditors replay it")
    session.shell("git switch -qc draft")
    session.write("ledger.py", "def append_to_ledger(entry):\n    LEDGER.append(entry)\n")
    commit(world.root, "Add a ledger")
    session.prompt("Why are the refunds off by a cent?")
    session.decide("Refunds go to the same card", "The bank requires it")
    session.stop(OPTIONS)
    git(world.root, "branch", "-m", "refunds")
    session.prompt("2")
    session.write("refund.py", "def refund(cents):\n    return Decimal(cents).quantize(CENT)\n")
    session.stop(CLOSING)
    assert "1 request are not committed yet" in world.run("pr").stdout
    commit(world.root, "Fix refunds")

    text = world.run("pr").stdout
    for part in (
        "- Keep a ledger in ledger.py\n",
        "- Why are the refunds off by a cent?\n  - Proposed, and answered “2”: Round with Decimal",
        "I used Decimal in the refund rather than round(), because",
        "Auditors replay it",  # decided before the branch was made
        "The bank requires it",  # and before it was renamed
    ):
        assert part in text
    for absent in ("integer cents", "Summary", "\\|", "\\*", "not committed", str(world.root)):
        assert absent not in text
