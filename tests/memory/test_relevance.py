import pytest

IMAGES = "Large files blocked the web process"


@pytest.fixture
def architect(world):
    return world.session("architect")


def settle(world, architect):
    """Old decisions, behind enough newer ones that a session's start does not bring them."""
    architect.decide("Images are resized by a worker", IMAGES, "images")
    architect.decide("Prices are integer cents", "Floats lost a cent", "money")
    architect.decide("Keep it flat", "Cycles broke the build", "layout", files=["src/wire.py"])
    for number in range(9):
        architect.decide(f"Sprint {number} is closed", "Goals met", f"sprint {number}")
    world.hub.call("await_index")
    return world.session("frontend")


def test_a_prompt_brings_what_bears_on_it_once_and_small_talk_nothing(world, architect):
    session = settle(world, architect)
    for prompt in ("Thanks!", "go on", "ok, looks good", "2"):
        assert session.prompt(prompt) == ""
    told = session.prompt("let sellers attach photos")
    assert IMAGES in told and "Cycles" not in told and "Sprint" not in told
    assert IMAGES not in session.prompt("let sellers attach more photos")
    assert "Cycles broke the build" in session.prompt("tidy up `wire.py`.")


def test_a_closed_decision_is_not_brought_and_a_like_one_is_pointed_out(world, architect):
    settle(world, architect)
    alike = architect.call("decide", text="Amounts are stored as decimals, not cents", reason="Tax")
    assert [d["text"] for d in alike["similar"]] == ["Prices are integer cents"]
    assert architect.call("decide", text="Deploy on Tuesdays", reason="Quiet")["similar"] == []
    architect.call("retract", ref="d1", why="Wrong")
    assert IMAGES not in world.session("late").prompt("how are images resized?")


def test_without_the_model_shared_words_still_bring_it(world, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))
    session = settle(world, world.session("architect"))
    assert IMAGES in session.prompt("add resizing of the avatar image")
