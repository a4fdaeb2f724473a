import pytest

from handoff_tui.mail.agreement import agree
from handoff_tui.patches import diff
from handoff_tui.recording.comment_edits import only_comments
from handoff_tui.records import Decision

PYTHON = 'def f():\n    """One.\n\n' + "    More.\n" * 9 + "    Middle.\n" + "    More.\n" * 9
PYTHON += '    """\n    sql = """\n    SELECT 1\n    """\n    return "#a"  # why\n'


@pytest.mark.parametrize(
    ("name", "before", "old", "new", "expected"),
    [
        ("a.py", PYTHON, "Middle.", "Half way = (there).", True),
        ("a.py", PYTHON, "# why", "# because", True),
        ("a.py", "def f():\n    pass\n", "    pass", '    """New."""\n    pass', True),
        ("a.py", PYTHON, "SELECT 1", "SELECT 2", False),
        ("a.py", PYTHON, "#a", "#b", False),
        ("a.py", "x = 1\ny = 2\n", "x = 1", "# x = 1", False),
        ("a.ts", "/**\n * Old.\n */\nlet u = 'a//b'\n", "Old", "New", True),
        ("a.ts", "let u = 'a//b'\n", "//b", "//c", False),
        ("a.py", 'run(\n    # why\n    """\n    SELECT 1\n    """\n)\n', "T 1", "T 2", False),
        ("a.py", 'q = \\\n    """\n    SELECT 1\n    """\n', "T 1", "T 2", False),
        ("a.py", 's = """\n# one\n"""\n', "one", "two", False),
        ("a.py", 's = """\n# one\n"""\n', "one", "one\n", False),
        ("a.py", "if a:\n    b()  # x\n    c()\n", "    c()", "c()", False),
        ("a.go", "var s = `\n// one\n`\n", "one", "two", False),
        ("a.go", "//go:build linux\npackage a\n", "linux", "darwin", False),
        ("a.sh", "cat <<END\n# one\nEND\n", "one", "two", False),
        ("a.yml", "# why\nrun: |\n  # one\n  make\n", "one", "two", False),
        ("a.yml", "# why\nrun: |\n  # one\n  make\n", "why", "because", True),
        ("a.c", "// why\n#define A 1\n", "A 1", "A 2", False),
        ("a.sql", "-- why\nSELECT 1;\n", "why", "because", True),
        ("a.md", "# Old\n", "Old", "New", False),
    ],
)
def test_an_edit_of_comments_alone_is_told_from_one_of_code(
    tmp_path, name, before, old, new, expected
):
    (tmp_path / name).write_text(after := before.replace(old, new))
    assert only_comments(tmp_path / name, diff(before, after)) is expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Store prices as integer cents", "Prices are integer cents in the API", True),
        ("Use UTC, not local time", "Always use UTC", True),
        ("Never log tokens", "Do not log tokens or passwords", True),
        ("Use REST", "Use gRPC", False),
        ("Use REST instead of gRPC", "Use gRPC instead of REST", False),
        ("Prices are cents", "Prices are cents, except in the old API", False),
        ("Retry 3 times", "Retry 5 times", False),
        ("Cache prices", "Don't cache prices", False),
    ],
)
def test_which_decisions_agree(one, other, expected):
    pair = [Decision(id="", at=0, text=text) for text in (one, other)]
    assert agree(*pair) is agree(*pair[::-1]) is expected


def test_nothing_is_told_twice_and_no_briefing_is_empty(world):
    backend, qa = world.session("backend"), world.session("qa")
    assert "colleague" not in backend.briefing
    reason = "Floats lost a cent on refunds. " * 14 + "So never divide before the sum."
    assert "New in your checkout: qa" in backend.prompt("Store prices")
    backend.write("prices.py", "CENTS = 100\n")
    backend.decide("Store prices as integer cents", reason, "money", files=["prices.py"])

    assert qa.prompt("How are prices stored?").count(reason) == 1
    assert "Floats lost" not in qa.read("prices.py")
    backend.write("prices.py", '"""Money."""\nCENTS = 100\n')
    backend.write("other.py", "x = 1\n")
    assert qa.prompt("thanks") == ""
    notice = qa.write("prices.py", '"""Money."""\nCENTS = 1\n')
    assert not qa.held
    assert ("both edited" in notice, "Floats lost" in notice) == (True, False)

    said = qa.call("decide", text="Prices are integer cents in the API", reason="So", topic="money")
    assert "d1" not in said["note"]
    assert "both hold" not in backend.prompt("thanks")

    long_reason = "Carriers bill by the gram. " * 12 + "So never round up."
    backend.decide("Weights are grams", long_reason, "weights")
    assert "Carriers" not in qa.use(
        "record_decision", decision="Weights are ounces", reason="Habit", topic="weights"
    )
    assert qa.prompt("thanks").count(long_reason) == 1

    backend.decide("Ship on Tuesdays", "Support is fully staffed", files=["ship.py"])
    assert "fully staffed" in qa.use("search", query="ship Tuesdays")
    assert "fully staffed" not in qa.prompt("When do we ship? On Tuesdays?")


def test_many_roles_on_one_file_get_one_notice_that_names_all(world):
    world.configure(hold_edits=False)
    team = [world.session(f"role{number}") for number in range(5)]
    told = dict.fromkeys(team, "")
    for turn in range(3):
        for session in team:
            told[session] += session.prompt("Go on")
            told[session] += session.write("schema.py", f"x = '{session.id} {turn}'\n")

    assert [text.count("edited schema.py") for text in told.values()] == [1] * 5
    assert "You, role4, role3, role2 and role1 all edited schema.py" in told[team[0]]


def test_clear_keeps_the_work_in_hand(world):
    backend = world.session("backend")
    backend.prompt("Move prices to cents")
    backend.write("prices.py", "CENTS = 100\n")
    backend.stop("Prices are done. " + "Some detail. " * 200 + "Next: migrate old orders.")

    told = backend.clear()
    assert "Move prices to cents" in told
    assert "prices.py" in told
    assert "Next: migrate old orders." in told

    backend.prompt("Round the tax per line")
    backend.write("tax.py", "x = 1\n")
    backend.stop("The tax is rounded. Shall I do the same for shipping costs?")
    backend.prompt("yes")
    told = backend.clear()
    for part in ("Round the tax per line", "tax.py", "the same for shipping costs"):
        assert part in told
