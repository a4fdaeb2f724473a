"""`why` for every kind of target, and through everything that git can do to a line."""

import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.history import symbols
from tests.support.commits import caught_up, commit, requests, why
from tests.support.transcripts import Transcript
from tests.support.world import World, git

TOTAL = "def total(items):\n    return sum(item.cents for item in items)\n"
TAX = "\n\nclass Tax:\n    def of(self, cents):\n        return cents * 19 // 100\n"


def test_every_kind_of_target_is_answered_by_the_command_and_the_tool(world):
    root, file = world.root, world.root / "api/cart.py"
    file.parent.mkdir()
    file.write_text("LIMIT = 50\n")
    old = commit(root, "Cap the cart", "The gateway refuses more than 50 items.")
    backend, tax = world.session("backend"), world.session("tax")
    backend.prompt("Add up the cart")
    backend.write("api/cart.py", "LIMIT = 50\n" + TOTAL)
    backend.decide("Totals are integer cents", "Floats lost a cent")
    first = commit(root, "Add totals")
    tax.prompt("Charge VAT")
    tax.read("api/cart.py")
    tax.write("api/cart.py", "LIMIT = 50\n" + TOTAL + TAX)
    second = commit(root, "Add tax")

    both = ["Add up the cart", "Charge VAT"]
    for what, expected in {
        "api/cart.py:3": both[:1],
        "api/cart.py:1-8": both,
        "api/cart.py#L3-L7": both,
        "api/cart.py:total": both[:1],
        "cart.py:Tax": both[1:],
        "api/cart.py:Tax.of": both[1:],
        "api": both[::-1],
        "api/": both[::-1],
        ".": both[::-1],
        first[:8]: both[:1],
        "HEAD": both[1:],
        f"{old}..main": both[::-1],
    }.items():
        assert requests(world, what) == expected, what

    older = world.json("why", "api/cart.py:1")
    assert older.keys() >= {"path", "line", "edits", "decisions", "note"}
    assert [(c["sha"], c["subject"], c["body"]) for c in older["commits"]] == [
        (old, "Cap the cart", "The gateway refuses more than 50 items.")
    ]
    assert not older["edits"] and "Only its commit is known" in older["note"]
    told = tax.use("why", path="api/cart.py:1-8")
    assert told == world.run("why", "api/cart.py:1-8").stdout.strip()
    for part in ("wrote lines 2-3", "Floats lost a cent", "The gateway refuses", second[:7]):
        assert part in told
    ties = "MATCH (c:Commit)-[:CONTAINS]->(e:Edit) RETURN c.sha, c.subject, e.ref ORDER BY e.seq"
    assert world.query(ties) == [[first, "Add totals", "e1"], [second, "Add tax", "e2"]]

    for what, cause in {
        "api/cart.py:discount": "no function or class discount",
        "api/cart.py:90-95": "has 8 lines",
        "main..nowhere": "git knows no commit 'nowhere'",
    }.items():
        with pytest.raises(HandoffError, match=cause):
            why(world, what)
    assert not why(world, "--output=made")["commits"] and not (root / "made").exists()
    assert not git(root, "status", "--porcelain")


def test_a_line_keeps_its_why_through_rewrites_of_history_renames_and_moves(world):
    root, author = world.root, world.session("backend")
    ways = ("amend", "rebase", "squash", "pick")

    def code(way):
        return "".join(f"{way}_setting_{n} = 'a value of the number {n}'\n" for n in range(12))

    for way in ways:
        git(root, "checkout", "-qb", way)
        author.prompt(f"Settings to {way}")
        author.write(f"{way}.py", code(way))
        author.decide(f"Keep {way} flat", f"Nesting broke the {way} loader", files=[f"{way}.py"])
        commit(root, "First try")
        git(root, "checkout", "-q", "main")
        git(root, "commit", "-q", "--allow-empty", "-m", "Meanwhile")
        for step in {
            "amend": ["checkout amend", "commit --amend -m Again", "checkout main", "merge amend"],
            "rebase": ["rebase main rebase", "checkout main", "merge rebase"],
            "squash": ["merge --squash squash", "commit -m Squashed"],
            "pick": ["cherry-pick pick"],
        }[way]:
            git(root, *step.split())
        git(root, "branch", "-D", way)
    for way in ways:
        answer = why(world, f"{way}.py:2")
        assert requests(world, f"{way}.py:2") == [f"Settings to {way}"]
        assert requests(world, answer["commits"][0]["sha"]) == [f"Settings to {way}"]
        assert not answer["edits"][0]["edit"]["dropped_at"]

    mover = world.session("mover", start=False)
    mover.start()
    mover.prompt("Tidy up")
    mover.shell("mkdir conf && git mv amend.py conf/first.py")
    assert requests(world, "conf/first.py:2") == ["Settings to amend"]  # not yet committed
    commit(root, "Move")
    mover.shell("echo 'late_addition = True' >> conf/first.py")
    mover.shell("mv conf lib")  # which leaves the times of its files alone
    assert requests(world, "lib/first.py:2") == ["Settings to amend"]
    mover.shell("mv lib conf")
    git(root, "mv", "conf/first.py", "conf/second.py")  # by hand
    commit(root, "Move again")
    (root / "both.py").write_text("# moved here\n" + code("pick"))
    (root / "pick.py").write_text("gone = True\n")
    commit(root, "Move a block")
    assert requests(world, "conf/second.py:2") == ["Settings to amend"]
    assert "Settings to amend" in requests(world, "conf/second.py")
    assert why(world, "amend.py:2")["path"] == "conf/second.py"
    assert requests(world, "both.py:5") == ["Settings to pick"]
    renamed = world.query("MATCH (a)-[:RENAMED_TO]->(b) RETURN a.path, b.path")
    assert ["amend.py", "conf/first.py"] in renamed
    assert ["conf/first.py", "conf/second.py"] in renamed

    for number in range(9):  # so that a start tells other decisions than this one
        author.decide(f"Filler {number}", "It is newer")
    reader = world.session("reader")
    told = reader.read("conf/second.py")
    assert "Nesting broke the amend loader" in told and "on branch" not in told
    assert "That file is now conf/second.py." in told

    world.run("forget", "--text", "Squashed", "--yes")
    exported = world.run("export").stdout
    assert "Squashed" not in exported and '"RENAMED_TO"' in exported and '"CONTAINS"' in exported
    world.run("forget", "--all", "--yes")
    assert world.query("MATCH (n) WHERE n:Commit OR n:File OR n:Branch RETURN n") == []
    (file := root.with_name("export.jsonl")).write_text(exported)
    world.run("import", "--revive", file)
    assert "Settings to amend" in requests(world, "conf/second.py")
    assert world.query("MATCH (c:Commit {subject: ''})-[:CONTAINS]->(e) RETURN e.path") == [
        ["squash.py"]
    ]


def test_a_formatter_is_not_the_author_and_blame_tells_like_edits_apart(world, worktree):
    root, author, formatter = world.root, world.session("author"), world.session("formatter")
    author.prompt("Price in euros")
    author.write("money.py", "CURRENCY = 'euro'\nCOINS = ['one cent', 'two cents', 'five cents']\n")
    commit(root, "Euros")
    formatter.prompt("Run the formatter")
    formatter.read("money.py")
    coins = 'COINS = [\n    "one cent",\n    "two cents",\n    "five cents",\n]\n'
    formatter.write("money.py", f'CURRENCY = "euro"\n{coins}')
    for is_committed in (False, True):
        if is_committed:
            commit(root, "Format")
        for line in range(1, 7):
            assert requests(world, f"money.py:{line}") == ["Price in euros"], (line, is_committed)

    (root / "money.py").write_text(f'MONEY = "euro"\n{coins}')
    ignored = commit(root, "Rename everywhere")
    assert why(world, "money.py:1")["commits"][0]["sha"] == ignored
    (root / ".ignored").write_text(f"{ignored}\n")
    git(root, "config", "blame.ignoreRevsFile", ".ignored")
    assert requests(world, "money.py:1") == ["Price in euros"]
    (root / ".ignored").unlink()
    assert why(world, "money.py:1")["commits"][0]["sha"] == ignored

    for name in ("kept", "other"):  # the later edit has the same text, and is not merged
        folder = worktree(name)
        session = world.session(name, folder)
        session.prompt(f"Retry for {name}")
        session.write("retry.py", "RETRIES_BEFORE_GIVING_UP = 3\n")
        commit(folder, f"Retry on {name}")
    git(root, "merge", "-q", "kept")
    caught_up(world)
    assert requests(world, "retry.py:1") == ["Retry for kept"]
    assert requests(world, "retry.py:1", folder) == ["Retry for other"]


@pytest.mark.parametrize(
    ("path", "name", "definition"),
    [
        ("a.py", "total", "@cache\nasync def total():\n    pass"),
        ("a.js", "total", "const total = () => {\n  return 1\n}"),
        ("a.ts", "Cart", "export class Cart {\n  total(): number { return 1 }\n}"),
        ("a.tsx", "total", "export function total() {\n  return <b />\n}"),
        ("a.go", "Cart.total", "func (c *Cart) total() int {\n\treturn 1\n}"),
        ("a.rs", "total", "pub fn total() -> u8 {\n    1\n}"),
        ("a.java", "Cart", "public class Cart {\n  int total() { return 1; }\n}"),
        ("a.kt", "total", "fun total(): Int {\n  return 1\n}"),
        ("a.c", "total", "static char *total(void) {\n  return 0;\n}"),
        ("a.cpp", "Cart::total", "int Cart::total() {\n  return 1;\n}"),
        ("a.cs", "Cart", "class Cart {\n  int total() { return 1; }\n}"),
        ("a.rb", "total", "def total\n  1\nend"),
        ("a.php", "total", "<?php function total() {\n  return 1;\n}"),
        ("a.swift", "total", "func total() -> Int {\n  return 1\n}"),
        ("a.sh", "total", "total() {\n  echo 1\n}"),
    ],
)
def test_a_name_is_found_where_it_is_defined_and_not_where_it_is_mentioned(path, name, definition):
    comment = "#" if path.endswith(("py", "rb", "sh")) else "//"
    text = f"{comment} total, of a Cart\n\n{definition}\n\n{comment} total\n"
    assert symbols.find(path, text, name) == [range(3, 6)]
    assert symbols.find(path, text, "tot") == []


def test_a_copy_keeps_its_why_and_a_filtered_line_is_not_called_handwritten(world):
    root, session = world.root, world.session("backend")
    session.prompt("Round the tax once")
    session.write("tax.py", "def tax_of(order):\n    return round(order.total_in_cents * RATE)\n")
    (root / ".gitattributes").write_text("*.key filter=crypt\n")
    commit(root, "Add the tax")
    session.prompt("Rename the argument")
    session.shell("sed -i s/order/cart/ tax.py")
    assert requests(world, "tax.py:2") == ["Rename the argument"]
    (root / ".revs").write_text(commit(root, "Lint") + "\n")
    git(root, "config", "blame.ignoreRevsFile", ".revs")
    assert requests(world, "tax.py:2") == ["Round the tax once"]
    (root / "by_hand.py").write_text((root / "tax.py").read_text() + "\nOWN_LINE = 'not copied'\n")
    commit(root, "Copy it")
    session.prompt("Copy it for the shop")
    session.shell("cp tax.py by_shell.py && git add -A && git commit -qm Again")
    session.prompt("Rotate the key")
    session.write("shop.key", "a new key\n")

    assert requests(world, "by_hand.py:2") == ["Round the tax once"]
    assert requests(world, "by_shell.py:2") == ["Round the tax once"]
    assert requests(world, "by_hand.py:4") == []
    assert requests(world, "shop.key:1") == ["Rotate the key"]
    assert "through a filter" in why(world, "shop.key:1")["note"]
    assert "no file, folder or commit of that name" in why(world, "deadbeef")["note"]


def test_a_common_idiom_is_the_work_of_whoever_wrote_it_there(world, tmp_path):
    root, idiom = (
        world.root,
        "    repo = open_repository(path)\n    if not repo:\n        raise Gone(path)\n",
    )
    (root / "a.py").write_text(first := f"def first(path):\n{idiom}")
    commit(root, "Older than any session")
    past = Transcript(start=datetime.now(UTC) - timedelta(minutes=1)).prompt("Add the second")
    past.write("draft.py", second := f"def second(path):\n{idiom}")
    past.tool("Bash", {"command": "git add . && git mv draft.py b.py"})
    (root / "a.py").write_text(f"{first}x = 1\n")
    (root / "b.py").write_text(second)
    commit(root, "Add the second")
    world.run("import", past.save(tmp_path))
    assert requests(world, "b.py:3") == ["Add the second"]
    assert requests(world, "a.py:3") == []


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_a_lines_history_says_so(world, option):
    for number in range(3):
        (world.root / "a.py").write_text(f"OLDEST = 1\nSTEP = {number}\n")
        commit(world.root, f"Step {number}")
    git(world.root, "config", "uploadpack.allowFilter", "true")
    git(world.root, "clone", "-q", option, f"file://{world.root}", "../clone")
    with contextlib.closing(World(world.root.with_name("clone"))) as clone:
        answer = why(clone, "a.py:1")
    assert not answer["commits"] and "not in this clone" in answer["note"]
