"""One explanation of an edit, wherever it is asked for."""

import pytest

BANS = "because the provider bans clients that retry"


@pytest.mark.parametrize("hears_in_mid_turn", [False, True])
def test_an_overlap_brings_the_reason_that_was_given_after_the_edit(world, hears_in_mid_turn):
    web, api = world.session("web"), world.session("api", HANDOFF_HOLD_EDITS="0")
    web.prompt("Draw the cart")
    web.write("cart.py", "drawn = True\n")
    api.prompt("Fix the cart")
    api.write("cart.py", "retry = False\n")
    told = web.read("README.md") if hears_in_mid_turn else ""
    api.stop(f"The cart no longer retries, {BANS}.")
    told += web.prompt("Go on") + web.prompt("Go on")
    assert "both edited cart.py" in told
    assert told.count(BANS) == 1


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
