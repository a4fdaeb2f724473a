import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff_tui.notes import comments
from handoff_tui.notes.commit_messages import commit_messages
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import LONGEST, cut
from handoff_tui.reasons.proposals import proposal_in, says_nothing
from handoff_tui.records import Request

WHY = "Prices are whole cents because floats lost a cent on every third refund that we checked."


def test_passages_are_whole_sentences_without_markdown_code_or_chatter():
    text = f"Let me run the tests.\n\n**Note:** {WHY}\n\n```py\nprice = 1.0\n```\nAll green."
    assert cut(text, narrated=True) == [f"Note: {WHY}"]
    many = cut(" ".join(WHY.replace("third", f"{n}th") for n in range(4, 30)))
    assert len(many) > 5
    assert all(each.startswith("Prices") and each.endswith("checked.") for each in many)
    assert cut("2026-01-01T10:00 pid=44 rc=0x7f /usr/lib/x.so:1203 0x00ff 0x01ff") == []
    assert cut("価格は整数で保存します。浮動小数点では返金のたびに誤差が出るからです。")


@given(st.text(max_size=3_000))
def test_any_text_gives_bounded_single_lines(text):
    assert all(len(each) <= LONGEST and "\n" not in each for each in cut(text))


@pytest.mark.parametrize(
    ("command", "messages"),
    [
        ("git add -A && git commit -m 'One' -m \"Two\" && git push", ["One\n\nTwo"]),
        (
            "git commit -m \"$(cat <<'EOF'\nIt's one\n\nWhy.\n\nSigned-off-by: a\nEOF\n)\"",
            ["It's one\n\nWhy."],
        ),
        ("git -C api commit -F - <<EOF\nFrom stdin\nEOF", ["From stdin"]),
        ("timeout 60 git commit -am One; if x; then git commit -m Two; fi", ["One", "Two"]),
        ("for a in b; do A=1 env B=2 git -c x=y commit -m $'A\\nB'; done", ["A\nB"]),
        ("cat <<EOF | git commit -F -\nPiped\nEOF\nbash -lc 'git commit -m In'", ["Piped", "In"]),
        ("cat > a.sh <<EOF\ngit commit -m no\nEOF\n# git commit -m no", []),
        ("git commit -m \"$(cat <<'EOF'\nIt's whole. This is cu", ["It's whole."]),
        ("echo git commit -m no; git commit --dry-run -m no; git commit -m $TEXT", []),
    ],
)
def test_commit_messages(command, messages):
    assert commit_messages(command) == messages


@pytest.mark.parametrize(
    ("path", "patch", "added"),
    [
        ("a.py", '@@\n # old\n x = 1\n+y = "# no"  # kept small', ["kept small"]),
        ("a.py", '@@\n+def f():\n+    """Never rounds."""', ["Never rounds."]),
        ("a.ts", "@@\n+/* Cents,\n+ * never floats */\n+get('http://x')", ["Cents,\nnever floats"]),
        ("a.sql", "@@\n--- gone\n+-- keeps the lock short", ["keeps the lock short"]),
        ("a.py", '@@\n     end.\n     """\n+    x = 1  # one\n+    s = """\n+    # no', ["one"]),
        ("a.go", "@@\n+// One,\n+// two.\n+s := `\n+// no\n+`", ["One,\ntwo."]),
        ("a.java", "@@\n  * Above.\n+ * New.\n  */\n int a;", ["Above.\nNew."]),
        ("README.md", "@@\n+# A heading", []),
    ],
)
def test_added_comments(path, patch, added):
    assert comments.added(path, patch) == added


def test_an_order_or_a_report_is_no_passage_but_a_reason_is():
    assert all(map(cues.is_bare_task, ["Add a page to cart.py", "Added the cart page."]))
    assert not any(map(cues.is_bare_task, ["Add tax last, as refunds need it", "Use tabs", WHY]))


@pytest.mark.parametrize("text", ["yes", "1", "ok do 2 and 3", "/simplify", "Yes please!", "B"])
def test_requests_that_say_nothing(text):
    assert says_nothing(Request(id="r", at=0, text=text, origin="person"))


def test_requests_that_speak_for_themselves():
    for text in ("Store prices as cents", "yes, but keep the old refund column for a month"):
        assert not says_nothing(Request(id="r", at=0, text=text, origin="person"))


def test_the_proposal_is_the_item_that_was_picked_or_else_the_offer():
    closing = (
        "There are two ways.\n\n1. Round each line, which is simple but drifts on large orders.\n"
        "2. **Round the total**, which matches what the bank does.\n\nWhich do you want?"
    )
    for answer in ("2", "let's do option 2", "the second one"):
        assert "Round the total" in proposal_in(closing, answer)
        assert "each line" not in proposal_in(closing, answer)
    offer = f"{WHY}\n\nShall I migrate the old orders too?"
    assert proposal_in(offer, "yes").endswith("migrate the old orders too?")
