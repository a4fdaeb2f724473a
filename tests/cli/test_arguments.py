"""What people type or pipe into commands."""

import resource
import subprocess

from tests.support.world import BIN


def test_text_may_start_with_a_dash_and_a_misspelt_option_is_still_refused(world):
    text = "--force is never used"
    for command in (
        ["decide", "--json", text, "--reason", "-f loses work"],
        ["conventions", "add", text, "--json"],
        ["need", "api", text, "--json"],
    ):
        world.run(*command)
    world.run("send", "api", "-y and -n are flags")
    log = world.json("log")
    assert [record["text"] for record in log] == [text, text, text, "-y and -n are flags"]
    assert log[0]["reason"] == "-f loses work"
    shallow = world.json("decide", "--depth=1 is never used", "--reason=it breaks blame")
    assert "it breaks blame" in str(shallow) and "--depth=1 is never used" in str(shallow)
    for command in ("search", "timeline", "sessions"):
        world.run(command, text)
    assert "--topc" in world.run("decide", "A", "--reason", "b", "--topc", "c", check=False).stderr


def test_several_refs_are_closed_with_one_reason_or_none_is(world):
    for text in "ABCD":
        world.hub.call("decide", text=text, reason="so")
        world.hub.call("need", role="api", text=text)
    assert "d9" in world.run("retract", "d1", "d9", "typo", check=False).stderr
    assert "reason" in world.run("retract", "d1", "d2", check=False).stderr
    assert world.json("retract", "d1,", "D2", "both", "wrong")["ref"] == "d1"
    world.run("retract", "d3", "d4 replaces it")
    world.run("resolve", "n1", "n2", "d1", "covers", "them")

    closed = world.query("MATCH (d:Decision) RETURN d.closed_why ORDER BY d.ref")
    assert closed == [["both wrong"], ["both wrong"], ["d4 replaces it"], [None]]
    assert world.query("MATCH (n:Need {resolution: 'd1 covers them'}) RETURN count(n)") == [[2]]


def test_endless_input_and_huge_arguments_get_a_short_refusal(world):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20,) * 2)

    world.start_hub()
    for command in ("forget --text - --yes", "search -", "send api -"):
        line = ["sh", "-c", f'tr "\\0" x </dev/zero | "$0" {command}', BIN / "handoff"]
        done = subprocess.run(line, cwd=world.root, capture_output=True, text=True, preexec_fn=cap)
        assert (done.returncode, "limit of 1 MB" in done.stderr) == (1, True), done.stderr
    huge = "x" * 100_000
    for command in (
        [huge],
        ["log", "--kind", huge],
        ["log", f"--{huge}"],
        ["timeline", "a", "--at", huge],
    ):
        assert 0 < len(world.run(*command, check=False).stderr) < 2_000
