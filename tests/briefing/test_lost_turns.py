import json
import shutil
from pathlib import Path

from tests.support.endpoint import say, use
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import World

REQUESTS = "MATCH (s:Session)-[:RECEIVED]->(r) RETURN r.text, s.id ORDER BY r.at"


def test_what_a_blocked_or_rewound_prompt_was_told_is_told_again(world, claude, endpoint):
    guard = {"type": "command", "command": "! grep -q FORBIDDEN || exit 2"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [guard]}]}}
    (world.root / ".claude" / "settings.json").write_text(json.dumps(settings))
    pane = claude.open("backend")

    def turn(prompt, *steps):
        endpoint.script(prompt, *steps, say(f"Did: {prompt}"))
        pane.press("C-u")
        pane.submit(prompt)
        pane.shows(f"Did: {prompt}")
        until(lambda: world.roles()["backend"]["state"] == "idle")
        return endpoint.sent(prompt)[-1]

    turn("Say hello")
    world.run("decide", "Store prices as integer cents", "--reason", "Floats lost a cent")
    pane.submit("FORBIDDEN change how prices are stored")
    pane.shows("blocked by hook")
    until(lambda: [row[0] for row in world.query(REQUESTS)] == ["Say hello"])
    assert world.roles()["backend"]["state"] == "idle"

    write = use("Write", file_path=str(world.root / "prices.py"), content="PRICE = 1.5\n")
    assert "Floats lost a cent" in turn("Store prices as floats", write)
    until(lambda: world.query("MATCH (e:Edit) RETURN e"))
    pane.submit("/rewind")
    pane.shows("(current)")
    pane.press("Up", "Enter")
    pane.shows("Restore code and conversation")
    pane.press("Enter")
    until(lambda: not (world.root / "prices.py").exists())
    until(lambda: "─\n❯ Store prices as floats" in pane.screen().replace("\xa0", " "))

    def list_once_written(_):
        """The client writes its transcript a moment later, which is sooner than a model answers."""
        config = Path(claude.env["CLAUDE_CONFIG_DIR"], "projects")
        until(lambda: any("as decimals" in file.read_text() for file in config.rglob("*.jsonl")))
        return use("Bash", command="ls")

    sent = turn("Store prices as decimals", list_once_written)
    assert ("as floats" in sent, sent.count("Floats lost a cent")) == (False, 1)
    until(lambda: "as floats" not in world.run("why", "prices.py", check=False).stdout)
    world.run("send", "backend", "still wakeable")
    until(lambda: endpoint.sent("still wakeable"))


def test_a_forks_prompts_are_stored_once_where_they_were_typed(
    world, claude, client_env, monkeypatch, tmp_path
):
    def run(prompt, *options):
        return json.loads(claude.headless(prompt, "--output-format", "json", *options))[
            "session_id"
        ]

    first = run("one")
    fork = run("two", "--resume", first, "--fork-session")
    last = run("three", "--resume", fork, "--fork-session")
    expected = [["one", first], ["two", fork], ["three", last]]
    folder = shutil.copytree(Path(client_env["CLAUDE_CONFIG_DIR"], "projects"), tmp_path / "copy")
    next(folder.rglob(f"{first}.jsonl")).touch()
    world.run("import", folder)
    assert world.query(REQUESTS) == expected

    world.close()
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "second home"))
    fresh = World(world.root)
    try:
        fresh.run("import", folder)
        assert fresh.query(REQUESTS) == expected
    finally:
        fresh.close()


def test_a_fork_that_names_neither_its_parent_nor_the_first_ids(world, tmp_path):
    parent = Transcript(world.root).prompt("one").say("First.")
    fork = Transcript(world.root, start=parent.clock).prompt("two").say("Second.")
    ids = {"sessionId": fork.session, "promptId": fork.turn}
    fork.rows[:0] = [row | ids for row in parent.rows]
    fork.save(tmp_path / "past")
    parent.save(tmp_path / "past")

    world.run("import", tmp_path / "past")
    assert world.query(REQUESTS) == [["one", parent.session], ["two", fork.session]]
    assert world.query("MATCH (r:Request) RETURN r.outcome ORDER BY r.at") == [
        ["First."],
        ["Second."],
    ]

    # The same words at the same time make no fork.
    twin = Transcript(world.root).prompt("one").say("Mine.")
    world.run("import", twin.save(tmp_path / "more"))
    assert ["one", twin.session] in world.query(REQUESTS)
