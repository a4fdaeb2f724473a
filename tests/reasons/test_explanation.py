"""One explanation of an edit, wherever it is asked for."""

import pytest

from tests.support.waiting import until

BANS = "because the provider bans clients that retry"


def overlapping(world):
    web, api = world.session("web"), world.session("api", HANDOFF_HOLD_EDITS="0")
    web.prompt("Draw the cart")
    web.write("cart.py", "drawn = True\n")
    api.prompt("Fix the cart")
    api.write("cart.py", "retry = False\n")
    return web, api


@pytest.mark.parametrize("hears_in_mid_turn", [False, True])
def test_an_overlap_brings_the_reason_that_was_given_after_the_edit(world, hears_in_mid_turn):
    web, api = overlapping(world)
    told = web.read("README.md") if hears_in_mid_turn else ""
    api.stop(f"The cart no longer retries, {BANS}.")
    told += web.prompt("Go on") + web.prompt("Go on")
    assert "both edited cart.py" in told
    assert told.count(BANS) == 1


@pytest.mark.parametrize("restarts", [False, True])
def test_a_late_reason_comes_with_the_next_tool_call(world, restarts):
    web, api = overlapping(world)
    assert "both edited cart.py" in web.read("README.md")
    if restarts:
        world.run("stop")
        world.run("status")
    api.stop(f"The cart no longer retries, {BANS}.")
    assert BANS in web.read("cart.py")
    until(lambda: world.json("show", "e2")["passage"])
    assert BANS not in web.read("cart.py") + web.prompt("Go on")
    assert BANS in world.run("show", "e2").stdout


def test_a_reason_at_the_end_of_a_long_closing_is_told(world):
    web, api = overlapping(world)
    api.stop(f"{'All of the tests pass, and the linter is clean. ' * 8}\n\nNo retry, {BANS}.")
    told = web.prompt("Go on")
    until(lambda: world.json("show", "e2")["passage"])
    assert (told + web.read("README.md") + web.prompt("Go on")).count(BANS) == 1


def test_a_request_that_changes_many_files_crowds_out_no_reason(world):
    web, api = overlapping(world)
    paths = [f"page{number}.py" for number in range(8)]
    assert "both edited cart.py" in "".join(web.write(path, "a = 1\n") for path in paths)
    other = world.session("other", HANDOFF_HOLD_EDITS="0")
    other.prompt("Rename things")
    for path in paths:
        other.write(path, "b = 1\n")
    assert "page0.py" in web.prompt("More") + web.prompt("More")
    api.stop(f"The cart no longer retries, {BANS}.")
    assert BANS in web.prompt("Go on")


def test_a_decision_on_another_file_explains_only_a_related_edit(world):
    web, api = overlapping(world)
    api.write("test_log.py", "assert parses()\n")
    decided = {"decision": "Write JSON", "reason": "a collector reads it", "topic": "logs"}
    api.use("record_decision", **decided, files=["log.py"])
    api.stop(f"The cart no longer retries, {BANS}.")
    assert "Write JSON" in world.run("why", "test_log.py").stdout
    why = world.run("why", "cart.py").stdout
    assert BANS in why and "Write JSON" not in why
    assert BANS in web.prompt("Go on")


@pytest.mark.parametrize(
    ("offer", "answer", "accepts"),
    [
        ("Soll ich die Preise als ganze Cent speichern?", "ja bitte", True),
        ("Shall I store the prices as integer cents?", "oui vas-y", True),
        ("要我把价格改成整数分来存储吗？", "好的", True),
        ("Soll ich noch Tests für den Export schreiben?", "Preise korrigieren", False),
        ("Shall I add tests for the export?", "Fix the cart", False),
    ],
)
def test_assent_in_any_language_gets_the_proposal_as_its_why(world, offer, answer, accepts):
    session = world.session("api")
    session.prompt("Why are refunds off by a cent?")
    session.stop(offer)
    session.prompt(answer)
    session.write("prices.py", "cents = 100\n")
    session.stop("Die Preise sind jetzt ganze Zahlen.")
    assert world.json("why", "prices.py")["edits"][0]["proposal"] == offer * accepts


def test_a_convention_of_the_same_turn_is_no_edits_reason(world):
    api, web = world.session("api"), world.session("web")
    api.prompt("Fix the cart")
    api.use("record_convention", rule="Write commit subjects in the imperative")
    api.write("cart.py", "retries_allowed = False\ntimeout_seconds = 30\n")
    api.stop(f"The cart no longer retries, {BANS}.")
    why = world.run("why", "cart.py").stdout
    assert BANS in why and "imperative" not in why
    web.prompt("Start the cart again")
    told = web.write("cart.py", "items = []\n")
    assert "cart.py" in told and "imperative" not in told


def test_a_late_reason_comes_again_if_esc_takes_back_the_prompt_that_brought_it(world):
    web, api = overlapping(world)
    web.read("README.md")
    web.stop()
    api.stop(f"The cart no longer retries, {BANS}.")
    until(lambda: world.json("show", "e2")["passage"])
    assert "More on e2" in (told := web.prompt("Go on")) and BANS in told
    web.hook("Interrupt")

    assert web.prompt("Go on") == told
    assert BANS not in web.read("README.md") + web.prompt("Thanks")
