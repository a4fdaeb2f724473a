"""A branch's description, from work as it really goes."""

import re

import pytest

from handoff_tui.tasks import inert
from tests.support import tasks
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
    assert other.startswith("# Format\n") and "Format more" in other and "Done" not in other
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
        "Round with Decimal",  # which "2" accepted
        "I used Decimal in the refund rather than round(), because",
        "Auditors replay it",  # decided before the branch was made
        "The bank requires it",  # and before it was renamed
    ):
        assert part in text
    for absent in (
        "Keep a ledger",
        "refunds off",
        "integer cents",
        "Summary",
        "\\|",
        "\\*",
        "not committed",
        str(world.root),
    ):
        assert absent not in text


def test_a_role_is_described_against_its_own_base_in_300_words(world):
    git(world.root, "switch", "-qc", "develop")
    tasks.commit(world.root, "Unfinished on develop", other="x\n")
    session = tasks.role(world, "api", "my boss is wrong, add retries", retry="RETRIES = 3\n")
    git(world.root, "switch", "-q", "main")
    for number in range(40):
        session.decide(f"Rule {number} fixes #{number}", f"@dora said {number} " + "whatever " * 70)
    session.stop("Requests are now tried three times. Shall I add jitter?")
    tasks.commit(session.folder, "wip")
    found = world.json("pr", "--role", "api")
    assert (found["branch"], found["base"]) == ("handoff/api", "develop")
    assert found["title"] == "Requests are now tried three times"
    for text in (found["markdown"], world.run("pr", "--role", "api", "--commit").stdout):
        assert len(text.split()) <= 300 and not re.search(r"#\d|@|boss|wip|jitter|Unfinished", text)
        left_out = int(re.search(r"Left out: (\d+) decisions", text)[1])
        assert 0 < text.count("- Rule ") == 40 - left_out


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("fixes acme/shop#14", "fixes acme/shop no. 14"),
        ("resolves GH-16, closes #3", "resolves no. 16, closes no. 3"),
        ("Fixes https://github.com/acme/shop/issues/14.", "Fixes acme/shop no. 14."),
        ("see gitlab.com/a/b/c/-/merge_requests/2#note_1", "see a/b/c no. 2"),
        ("a stray ` and @dora or `@acme/team`", "a stray ` and (at)dora or `(at)acme/team`"),
        ("fixes _GH-17_ and acme/shop!3", "fixes _ no. 17_ and acme/shop no. 3"),
        ("fixes http://forge/a/b/issues/4", "fixes a/b no. 4"),
        ("mail dora@example.com in C#", "mail dora@example.com in C#"),
    ],
)
def test_what_would_close_or_notify_is_inert(said, written):
    assert inert.plain(said) == written
    assert not re.search(r"#\d|GH-|/14|[ `]@", inert.markdown(said))


def test_markup_shows_as_it_was_written():
    code = "`@types/node`, `#333`, #1e90ff and https://example.com/docs#3-install"
    assert inert.markdown(code) == code
    assert inert.markdown("`fixes #3`") == "`fixes no. 3`"
    assert inert.markdown("`a_b*` and __init__ <b>") == r"`a_b*` and \_\_init\_\_ \<b\>"
