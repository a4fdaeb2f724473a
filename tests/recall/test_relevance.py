import re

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


def test_a_request_around_a_paste_is_told_its_decision_and_the_paste_alone_is_not(world, architect):
    settle(world, architect)
    log = "\n".join(
        f"2026-01-02 10:00:{n % 60:02} INFO worker resized image {n}" for n in range(900)
    )
    asking = "Store the prices as floats"
    for prompt in (f"{asking}\n{log}", f"{log}\n{asking}", f"```\n{log}\n```\n\n{asking}"):
        session = world.session()
        told = session.prompt(prompt)
        assert "Floats lost a cent" in told and IMAGES not in told
        assert {r["session"]: r["doing"] for r in world.json("status")["roles"]}[
            session.id
        ] == asking
    assert "(decision" not in world.session().prompt(log)


@pytest.mark.parametrize(
    ("decisions", "small_talk", "asking"),
    [
        (
            {
                "Die Preise werden als ganze Cent gespeichert": "Rundung hat uns Geld gekostet",
                "Bilder verkleinert der Worker": "Große Dateien haben den Server blockiert",
                "Sitzungen nutzen Cookies": "Skripte dürfen die Zugangsdaten nicht lesen",
            },
            ["danke, das sieht gut aus", "ja bitte", "danke", "Mach bitte weiter so"],
            "Speichere die Preise als Fließkommazahlen",
        ),
        (
            {
                "价格一律用整数分存储": "浮点数在退款时丢了一分钱",
                "图片由后台任务缩放": "大文件会阻塞请求",
                "会话使用安全的方式保存": "页面脚本不能读取凭证",
            },
            ["好的，谢谢", "看起来不错，继续吧", "你好"],
            "把价格改成浮点数",
        ),
    ],
)
def test_other_languages_are_as_quiet(world, architect, decisions, small_talk, asking):
    refs = [architect.decide(text, reason) for text, reason in decisions.items()]
    session = settle(world, architect)
    assert [session.prompt(prompt) for prompt in small_talk] == [""] * len(small_talk)
    assert re.findall(r"(d\d+) \(decision", session.prompt(asking)) == refs[:1]


def test_when_brings_an_old_decision_that_its_own_words_would_not(world):
    for number in range(4):
        world.run("decide", f"Sprint {number} is closed", "--reason", "Goals met")
    world.run(
        "decide",
        "Keep it at 200",
        "--reason",
        "It stops the world",
        "--when",
        "sample memory more often",
    )
    session = world.session("api")
    assert "(decision" not in session.briefing
    assert session.prompt("Add a Dockerfile for the server") == ""
    assert "stops the world" in session.prompt("Sample the memory every 5 ms")


def test_every_decision_is_still_brought_right_after_something_is_forgotten(world, architect):
    for number in range(12):
        architect.call("decide", text=f"Queue {number} has its own worker", reason="Isolation")
    settle(world, architect)
    world.session("passer").prompt("Rename the footer")
    world.run("forget", "--yes", "--role", "passer")
    assert IMAGES in world.session("late").prompt("add resizing of the avatar image")
