"""What was said in a real client reaches another, whole and once."""

from tests.support.endpoint import say, use, use_handoff
from tests.support.waiting import until

REASON = (
    "We tried floats first, and the nightly reconciliation drifted by one cent on about three in a "
    "hundred partial refunds. Then we tried decimals, which the payment library writes as a string "
    "that the gateway of the bank rejects. Rounding at the edges only moved the error to the tax "
    "report, where the auditors saw it within a week. A mixture was worse still, since each "
    "caller had to know which it held. So the conclusion is integers everywhere, converted only "
    "for display."
)
SAID = {
    "prompt": "Dates in invoices stay in ISO format because the importer rejects all others.",
    "remark": "Thumbnails are made in a worker because resizing images blocked the upload request.",
    "comment": "The stock row is locked before the order row, since the other order deadlocks.",
    "commit": "Webhook retries must back off exponentially, otherwise the provider bans us.",
}
UNDOING = {
    "prompt": "Print the dates in invoices in the local format",
    "remark": "Resize the thumbnails during the image upload",
    "comment": "Lock the order row before the stock row",
    "commit": "Retry the webhooks of the provider at once",
}


def test_reasons_arrive_whole_once_and_in_time(world, claude, endpoint):
    def turn(pane, prompt, *steps, closing="That is all."):
        endpoint.script(prompt, *steps, say(closing))
        pane.submit(prompt)
        ended = "MATCH (r:Request {text: $text}) WHERE r.outcome <> '' RETURN r.ref"
        until(lambda: world.query(ended, text=prompt), explain=pane.screen)
        return endpoint.sent(prompt)

    def write(path, content):
        return use("Write", file_path=str(world.root / path), content=content)

    world.configure(remind_decisions=False)
    qa = claude.open("qa", "--allowedTools", "Bash")
    turn(qa, "Say hello")

    git = "git -c user.name=t -c user.email=t@example.com"
    endpoint.script(
        SAID["prompt"],
        [say(SAID["remark"]), write("api/stock.py", f"lock()\n# {SAID['comment']}\n")],
        write("api/prices.py", "CENTS = 100\n"),
        use_handoff(
            "record_decision",
            decision="Prices are integer cents",
            reason=REASON,
            topic="money",
            files=["api/prices.py"],
        ),
        use("Bash", command=f"git add -A && {git} commit -m '{SAID['commit']}'"),
    )
    backend = claude.open("backend", "--allowedTools", "Bash")
    backend.submit(SAID["prompt"])
    made = "MATCH (p:Passage) RETURN p.source, p.text"
    until(lambda: SAID.items() <= {*map(tuple, world.query(made))}, explain=backend.screen)
    world.hub.call("await_index")

    def retract(_):
        world.run("retract", "d1", "The bank takes decimals now")
        return use("Bash", command="true")

    # The second command runs where the first one left the shell.
    reads = [
        use("Bash", command=c) for c in ("cd api && head -1 stock.py", "sed -n 1,9p prices.py")
    ]
    again = use("Read", file_path=str(world.root / "api" / "prices.py"))
    sent = turn(qa, "Have a look around", *reads, again, retract)
    assert len(REASON) >= 470
    assert "New in your checkout: backend" in sent[0]
    assert ["created api/stock.py" in each for each in sent[:2]] == [False, True]
    assert ["created api/prices.py" in each for each in sent[1:3]] == [False, True]
    assert [each.count("CORRECTION: d1") for each in sent[-2:]] == [0, 1]
    for once in (REASON, REASON[:30], "New in your checkout", "created api/prices.py"):
        assert sent[-1].count(once) == 1

    for source, prompt in UNDOING.items():  # the reads have quoted some already
        assert turn(qa, prompt)[-1].count(SAID[source]) == max(sent[-1].count(SAID[source]), 1)

    turn(qa, "Add the coupon table", write("coupons.py", "x = 1\n"), closing="Expiry is left.")
    first = world.roles()["qa"]["session"]
    qa.submit("/clear")
    until(lambda: world.roles()["qa"]["session"] != first)
    fresh = turn(qa, "Carry on")[0]
    assert "Say hello" not in fresh
    for part in ("Add the coupon table", "coupons.py", "Expiry is left."):
        assert part in fresh
