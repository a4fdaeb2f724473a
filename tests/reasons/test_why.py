import random
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from handoff_tui.clients.claude.tools import changes_of
from handoff_tui.history import tracing
from handoff_tui.patches import diff
from handoff_tui.records import Edit


def author_of(lines, index, edits):
    return tracing.authors(lines, [index], list(edits)).get(index)


def edits_through(*versions):
    """Newest first; each edit's id is the number of the version that it made."""
    texts = ["\n".join(version) for version in versions]
    patches = [diff(old, new) for old, new in pairwise(texts)]
    return [edit(number, patch) for number, patch in enumerate(patches, 1)][::-1]


def edit(number, patch):
    return Edit(id=str(number), at=number, text="f", patch=patch)


def authors(lines, edits):
    found = (author_of(lines, index, edits) for index in range(len(lines)))
    return "".join(each.id if each else "?" for each in found)


def test_like_lines_are_told_apart_after_everything_has_moved():
    first = ["def total():", "    return None"]
    second = [*first, "def taxes():", "    return None"]
    by_hand = [
        "# typed by hand",
        *second[:3],
        "    # and this",
        second[3],
        "def last():",
        second[3],
    ]
    assert authors(by_hand, edits_through([], first, second)) == "?112?2??"


def test_moving_or_indenting_a_line_is_not_writing_it():
    first = ["charge(card)", "a = 1", "b = 2", "c = 3"]
    second = [*first[1:], "if confirmed:", "    charge(card)"]
    assert authors(second, edits_through([], first, second)) == "11121"


def test_a_line_that_came_back_unrecorded_is_unknown():
    line = ["retries = 300"]
    assert authors(line, edits_through([], line, ["retries = 5"])) == "?"


def test_an_edit_known_only_by_its_strings_is_found_within_a_line():
    arguments = {"file_path": "f", "old_string": "float(x)", "new_string": "Decimal(x)"}
    patch = changes_of("Edit", arguments, {})[0].patch
    assert authors(["import os", "price = Decimal(x) * 2"], [edit(1, patch)]) == "?1"


@given(st.integers())
def test_every_line_is_traced_through_any_run_of_edits(seed):
    chance, lines, versions = random.Random(seed), [], [[]]
    for number in range(1, 8):
        at = chance.randint(0, len(lines))
        new = [(f"value_{number}_{n} = {n}", str(number)) for n in range(chance.randint(1, 4))]
        lines[at : at + chance.randint(0, 2)] = new
        versions.append([text for text, _ in lines])
    assert authors(versions[-1], edits_through(*versions)) == "".join(n for _, n in lines)


def test_why_gives_the_role_request_and_reason_or_says_it_does_not_know(world):
    backend, frontend = world.session("backend"), world.session("frontend")
    backend.prompt("Fix the rounding")
    secret = 'password = "' + 'Hunter2!xyz"\n'
    backend.write("api/price.py", f"UNIT = 'cents'\n{secret}")
    backend.decide("Prices are integer cents", "Floats lost a cent", "money")
    frontend.prompt("Show the symbol")
    frontend.read("api/price.py")
    frontend.write("api/price.py", f"SYMBOL = 'EUR'\nUNIT = 'cents'\n{secret}")
    frontend.stop("The symbol is shown.")
    file = world.root / "api/price.py"
    file.write_text("# typed by hand\n" + file.read_text())

    edits = world.json("why", "price.py", cwd=world.root / "api")["edits"]
    assert [(e["edit"]["role"], e["request"]["text"]) for e in edits] == [
        ("frontend", "Show the symbol"),
        ("backend", "Fix the rounding"),
    ]
    for place in ("api/price.py:3", f"{file}:4:7", "price.py:3"):
        answer = world.run("why", place).stdout
        assert "backend" in answer and "Floats lost a cent" in answer and "frontend" not in answer
    assert "The symbol is shown." in world.run("why", "api/price.py:2").stdout
    for place in ("api/price.py:1", "README.md", "no/such.py:3"):
        assert "does not know" in world.run("why", place).stdout
    assert "has 4 lines" in world.run("why", "api/price.py:9", check=False).stderr


def test_the_timeline_shows_what_replaced_what_and_what_stood(world):
    backend = world.session("backend")
    first = backend.decide("Services talk REST", "Everybody knows it", "protocol")
    backend.decide("Buttons are green", "The brand", "colours")
    second = backend.decide("Use gRPC", "We need streams", "transport", replaces=first)
    backend.call("retract", ref=second, why="Browsers cannot")

    story = world.json("timeline", "Protocol")
    assert [(d["ref"], d["replaced_by"]) for d in story] == [(first, second), (second, "")]
    assert world.json("timeline", "protcol") == world.json("timeline", second) == story
    text = backend.use("timeline", topic="protocol")
    assert f"Replaced by {second}" in text and "Browsers cannot" in text
    for at, stood in ((story[0]["at"], [first]), (story[1]["at"], [second]), ("now", [])):
        assert [d["ref"] for d in world.json("timeline", "protocol", "--at", at)] == stood
    assert "No decision" in world.run("timeline", "zebra husbandry").stdout
