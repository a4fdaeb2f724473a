"""What a session is told: only news, within budget, with the reason, and corrected."""

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import writes
from handoff_tui.records import Decision, Edit
from tests.support.graph import opened_store
from tests.support.world import git


@pytest.fixture
def pair(world):
    return world.session("frontend"), world.session("backend")


def test_no_news_means_no_bytes(world, pair):
    frontend, backend = pair
    assert "Your role is backend" in backend.briefing
    assert "frontend (idle, in this checkout)" in backend.briefing
    frontend.prompt("Just a question")
    backend.prompt("Hello")
    assert backend.reply == {}


def test_a_decision_arrives_once_with_its_author_ref_and_reason(world, pair):
    frontend, backend = pair
    frontend.prompt("Rename the field")
    ref = frontend.decide("userName is now handle", "logins may be email addresses", "naming")

    told = backend.prompt("Carry on")
    assert f"{ref} (decision by frontend): userName is now handle." in told
    assert "Reason: logins may be email addresses" in told
    assert "colleague's report" in told
    assert backend.prompt("What about the handle?") == ""
    assert frontend.prompt("What about the handle?") == ""
    learned = (
        "MATCH (:Role {name: 'backend'})-[:RAN]->()-[l:LEARNED]->(d) RETURN d.ref, l.via, l.epoch"
    )
    assert world.query(learned) == [[ref, "prompt", 0]]


def test_news_comes_in_the_designed_order(world, pair):
    frontend, backend = pair
    frontend.prompt("Start")
    old = frontend.decide("Use REST", "simple", "api")
    backend.prompt("Look around")
    backend.read("README.md")
    frontend.write("README.md", "Changed\n")
    frontend.write("other.txt", "Unrelated\n")
    frontend.prompt("More")
    frontend.decide("Logs are JSON", "easy to query", "logs")
    frontend.call("need", role="backend", text="An endpoint")
    frontend.decide("Use gRPC", "streaming", "api", replaces=old)
    frontend.call("send", role="backend", text="Hello there")

    told = backend.prompt("Next")
    marks = ["Hello there", "CORRECTION", "An endpoint", "README.md", "Logs are JSON", "1 edit"]
    assert [told.index(mark) for mark in marks] == sorted(told.index(mark) for mark in marks)
    assert "other.txt" not in told
    assert "other.txt" in backend.call("catch_up")


def test_exactly_those_who_were_told_get_the_correction_once(world):
    author, untold, searcher = map(world.session, ("author", "untold", "searcher"))
    old = author.decide("Use REST", "it is simple", "api")
    told = [world.session(name) for name in ("one", "two", "three")]
    told[2].start("compact")
    assert "it is simple" in searcher.use("search", query="REST")
    told.append(searcher)
    author.decide("Use gRPC", "we need streaming", "api", replaces=old)

    for session in told:
        correction = session.prompt("thanks")
        assert f"CORRECTION: {old}" in correction
        assert "we need streaming" in correction
        assert session.prompt("thanks") == ""
    assert "REST" not in untold.prompt("Which API style, REST?")
    assert "CORRECTION" not in author.prompt("thanks")
    newcomer = world.session("newcomer").briefing
    assert "gRPC" in newcomer
    assert "REST" not in newcomer
    assert world.query("MATCH (n)-[:SUPERSEDES]->(o) RETURN n.ref, o.ref") == [["d2", old]]
    with pytest.raises(HandoffError, match="d2 stands in its place"):
        author.decide("Use SOAP", "no reason", "api", replaces=old)


def test_a_retracted_claim_leaves_briefings_and_stays_in_history(world, pair):
    frontend, backend = pair
    ref = frontend.decide("The leak is in the cache", "memory grows", "leak")
    backend.prompt("Go on")
    world.run("retract", ref, "it was the logger")

    for session in pair:
        assert "retracted by the person: it was the logger" in session.prompt("thanks")
    assert "cache" not in world.session("late").briefing
    assert "Retracted by you: it was the logger" in world.run("show", ref).stdout


def test_the_author_hears_of_a_standing_decision_that_looks_the_same(pair):
    frontend, backend = pair
    ref = frontend.decide("Prices are stored as integer cents", "floats round", "prices")
    similar = backend.call(
        "decide", text="Prices are stored as decimal strings", reason="exact", topic="money"
    )
    different = backend.call("decide", text="Deploy on Fridays", reason="quiet", topic="release")

    assert f"replaces={ref}" in similar["note"]
    assert different["similar"] == []


def test_reading_a_changed_file_gives_who_and_why_once(pair):
    frontend, backend = pair
    frontend.prompt("Switch prices to cents")
    frontend.write("prices.py", "CENTS = True\n")
    frontend.stop("Floats lost a cent on refunds.")

    told = backend.read("prices.py")
    assert "frontend created prices.py" in told
    assert "Switch prices to cents" in told
    assert "Floats lost a cent on refunds." in told
    assert backend.read("prices.py") == ""

    backend.hook("SessionEnd", reason="other")
    frontend.prompt("Round half up")
    frontend.write("prices.py", "HALF_UP = True\n")
    assert "Round half up" in backend.start("resume")
    backend.write("prices.py", "CENTS = False\n")
    assert not backend.held


def test_an_untold_edit_is_held_once(world, pair):
    frontend, backend = pair
    frontend.prompt("Switch prices to cents")
    frontend.write("prices.py", "CENTS = True\n")
    frontend.decide("Prices are integer cents", "floats lose money", "prices")

    reason = backend.write("prices.py", "CENTS = False\n")
    assert backend.held
    assert reason.startswith("This is not an error")
    assert "floats lose money" in reason
    frontend.write("prices.py", "CENTS = 1\n")
    backend.write("prices.py", "CENTS = False\n")
    assert (world.root / "prices.py").read_text() == "CENTS = False\n"


@pytest.mark.parametrize(
    "variables",
    [
        {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"},
        {"HANDOFF_HOLD_EDITS": "off"},
        {"HANDOFF_HOLD_MINUTES": "0"},
    ],
)
def test_no_hold_when_headless_turned_off_or_not_recent(world, variables):
    frontend, backend = world.session("frontend"), world.session("backend", **variables)
    frontend.prompt("Write it")
    frontend.write("prices.py", "a\n")
    backend.write("prices.py", "b\n")
    assert (world.root / "prices.py").read_text() == "b\n"


def test_a_change_in_another_worktree_is_labelled_and_holds_nothing(world, tmp_path):
    git(world.root, "worktree", "add", "-q", "-b", "cents", tmp_path / "side tree")
    frontend = world.session("frontend", tmp_path / "side tree")
    backend, reader = world.session("backend"), world.session("reader")
    frontend.prompt("Reword the readme")
    frontend.write("README.md", "New\n")

    told = reader.read("README.md")
    assert "changed README.md in another worktree, on branch cents" in told
    assert "side tree" not in told
    backend.write("README.md", "Mine\n")
    assert not backend.held


def test_conventions_are_given_at_the_start_and_when_they_change(world, pair):
    frontend, backend = pair
    world.run("conventions", "add", "Run the tests first")
    world.run("conventions", "add", "Never drop a column", "--role", "backend")

    assert "Never drop" not in frontend.prompt("Should I drop a column?")
    told = backend.prompt("thanks")
    assert "Run the tests first" in told
    assert "Never drop a column" in told
    world.run("conventions", "add", "Run lint and tests first", "--replaces", "d1")
    assert "Run lint and tests first" in backend.prompt("thanks")
    assert "Never drop a column" in backend.clear()
    assert [c["ref"] for c in world.json("conventions")] == ["d2", "d3"]


def test_compaction_gives_back_unfinished_work_and_keeps_mail(world, pair):
    frontend, backend = pair
    frontend.decide("Prices are cents", "floats round", "prices")
    backend.prompt("Migrate the orders table")
    backend.write("migration.sql", "ALTER\n")
    frontend.call("need", role="backend", text="An index on orders")
    frontend.call("send", role="backend", text="Still there?")

    told = backend.start("compact")
    for part in ("Migrate the orders table", "migration.sql", "An index on orders", "floats round"):
        assert part in told
    assert (told + backend.prompt("Go on")).count("Still there?") == 1


def test_a_briefing_after_5000_edits_and_long_decisions_fits_and_counts_the_rest(world, pair):
    frontend, backend = pair
    frontend.call("need", role="newcomer", text="Keep this need")
    author = world.roles()["frontend"]["id"]
    common = {"at": now(), "author": author, "session": frontend.id}
    with opened_store(world) as store:
        edits = [Edit(id=f"e{n}", text="f", path=f"f{n % 50}", **common) for n in range(5000)]
        long = {"subkind": "decision", "text": "Cache the pages. " * 450}
        long["reason"] = "because it is slow " * 400
        writes.add(
            store,
            edits + [Decision(id=f"d{n}", **long, **common) for n in range(40)],
        )

    start = world.session("newcomer").briefing
    assert len(start) <= 4000
    assert "Keep this need" in start
    assert "5,000 edits" in start
    assert start.count("(decision by") == start.count("Reason: because") > 0
    world.hub.call("await_index")
    told = backend.prompt("Cache the pages")
    assert len(told) <= 2000
    assert "(decision by frontend): Cache the pages" in told
    assert "Not shown" in told
    assert len(backend.call("catch_up")) <= 10_000


def test_the_reminder_comes_once_and_cannot_loop(world):
    def busy_turn(session):
        session.prompt("Refactor")
        for name in "abc":
            session.write(f"{session.name}/{name}.py", session.turn)

    forgetful, careful = world.session("forgetful"), world.session("careful")
    quiet = world.session("quiet", HANDOFF_REMIND_DECISIONS="no")
    for session in (forgetful, careful, quiet):
        busy_turn(session)
    careful.decide("Split by layer", "easier to test", "layout")

    assert careful.stop() == quiet.stop() == ""
    assert "record_decision" in forgetful.stop("Split it in three.")
    assert forgetful.hook("Stop", last_assistant_message="Nothing.", stop_hook_active=True) == ""
    assert world.json("show", "r1")["record"]["outcome"] == "Split it in three."
    busy_turn(forgetful)
    assert forgetful.stop() == ""


def test_the_six_memories(world, pair):
    frontend, backend = pair
    frontend.prompt("Pick an API style")
    frontend.write("api.md", "REST\n")
    old = frontend.decide("Use REST", "simple", "api")
    backend.prompt("Go on")
    then = now()
    frontend.decide("Use gRPC", "streaming", "api", replaces=old)
    frontend.call("need", role="backend", text="A proto file")
    world.run("conventions", "add", "Small commits")

    views = {name: str([i["text"] for i in items]) for name, items in world.json("memory").items()}
    assert "frontend is on r1: Pick an API style (changed api.md)" in views["working"]
    assert "frontend created api.md" in views["episodic"]
    assert "gRPC" in views["semantic"]
    assert "Use REST" not in views["semantic"]
    assert "Small commits" in views["procedural"]
    assert '"Use REST") was replaced by d2' in views["temporal"]
    assert "backend owes frontend n1" in views["social"]
    assert "backend learned 1 decision from frontend" in views["social"]
    past = world.run("memory", "semantic", "--at", then).stdout
    assert "Use REST" in past
    assert "gRPC" not in past
    assert "Small commits" in backend.use("memory", view="procedural")
