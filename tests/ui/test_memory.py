"""Seeing and steering what sessions are told."""

import pytest

from handoff_tui.shortening import unmarked
from handoff_tui.ui.drawing import prose
from handoff_tui.ui.drawing.sheet import Sheet
from tests.support.transcripts import Transcript
from tests.ui.driver import opened
from tests.ui.shop import history

LOG = "\n".join(f"2026-03-14 10:00:{n:02} ERROR worker={n} timed out" for n in range(40))


def select(screen, ref):
    screen.page.main.select_where(lambda spot: spot.key == ref)


async def test_notes_are_offered_marked_confirmed_edited_muted_and_retracted(world):
    with history(world) as shop:
        shop.role("backend")
        shop.add(9, "backend", "request", f"{LOG}\n\nFind out why the workers stall")
        for number, text in enumerate(("Queues are bounded", "Retries wait", "Jobs are small")):
            quote = f"the words behind note {number}"
            note = shop.add(8 - number, "backend", "decision", text, drawn=True, quote=quote)
        shop.tell(2, "backend", note)
    async with opened(world) as screen:
        await screen.shows("› Find out why the workers stall")
        await screen.press("4")
        await screen.shows("Notes are off", "Model:", "Calls:", "Sent:", "no tokens spent")
        await screen.shows("note from backend", "“the words behind note 2”", "told 1×")
        assert screen.text.count(" NEW ") == 3
        select(screen, "d1")
        await screen.press("K")
        await screen.shows("d1 decision by backend")
        select(screen, "d2")
        await screen.press("e")
        await screen.submit(" a second")
        await screen.submit("the provider bans eager clients")
        await screen.shows("d4 decision by you", "Retries wait a second")
        select(screen, "d4")
        await screen.press("x")
        await screen.submit("it does not")
        await screen.hides("Retries wait")
        await screen.press("3", "left", "enter", "M", "escape", "4")
        await screen.shows("muted told 1×")
        await screen.hides(" NEW ")
        assert "Jobs are small" not in world.session("web").prompt("Make the jobs small")
        await screen.press("right", "right", "M")
        await screen.shows("d3: told again")
        await screen.press("left", "left", "N")
        await screen.shows("Write notes?")
        await screen.press("y")
        await screen.hides("Notes are off")
    assert world.hub.call("notes_state")["setting"] == "model"


async def test_after_an_import_memory_lists_passages_and_the_graph_opens_on_work(world, tmp_path):
    reason = "I kept the lock because two workers would otherwise charge the same card twice."
    past = Transcript().prompt("Stop the double charges in the payment worker").write("pay.py")
    world.run("import", past.say(reason).prompt("/copy").say("Done.").save(tmp_path / "past"))
    async with opened(world, (80, 24), frozen=False) as screen:
        await screen.press("5")
        await screen.shows("Stop the double charges", "pay.py")
        await screen.press("4", "slash")
        await screen.submit("lock")
        await screen.shows("Passages", "I kept the lock", "said by")
        await screen.press("M")
        await screen.shows("Muted p", "muted")


@pytest.mark.parametrize(
    "written",
    [
        "pkg/__init__.py",
        "__all__ and _x_",
        "src/**/*.py or lib/**/*.js",
        "2*3*4",
        "from 2**10 to 2**20",
        "*.py,*.js",
        "COUNT(*) or SUM(*)",
        "(*p)->x = (*q)",
        "handlers[name](event) and grid[x][y](é)",
        "f(*args, **kwargs) in src/**/*.py",
        "*.py and src/**/*.js",
        "char *p = a*b",
        r"a\.b",
        "[a]: b",
    ],
)
def test_names_and_paths_are_shown_as_written(written):
    sheet = Sheet(80)
    prose.markdown(sheet, f"**See**\n\n{written}")
    assert [line.plain for line in sheet.lines] == ["See", "", written]
    assert unmarked(f"**See** {written}") == f"See {written}"


def test_a_pipe_in_a_cell_loses_no_other():
    sheet = Sheet(80)
    prose.markdown(sheet, "| a | b | c |\n|-|-|-|\n| id | `int | None` | never reuse |")
    assert "int | None | never reuse" in sheet.lines[-1].plain


@pytest.mark.parametrize(
    "answer",
    [
        f"{'*' * 700}word{'*' * 700}",
        f"{'*a **b ' * 2_200}word{' b** a*' * 2_200}",
        f"{'> ' * 5_000}word",
        f"{'- ' * 5_000}word",
        f"{'[' * 2_000}word{'](a)' * 2_000}",
    ],
    ids=["stars", "emphasis", "quotes", "lists", "links"],
)
def test_no_nesting_is_too_deep_to_show(answer):
    prose.markdown(sheet := Sheet(80), answer)
    assert "word" in "".join(line.plain for line in sheet.lines)
    assert unmarked(answer)
