"""A shop's afternoon, written straight to a real graph at fixed times, for a frozen clock."""

import contextlib
import os

from handoff_tui.database.connection import Database
from handoff_tui.graph import learned, sessions, writes
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.records import TYPES
from handoff_tui.sessions import roles, roster

NOW = 1_773_498_600_000  # 2026-03-14 14:30 UTC
PATCH = '@@ -1,2 +1,2 @@\n PRODUCTS = [\n-    {"name": "Mug"},\n+    {"name": "Mug", "price": 899},'
ANSWER = "Prices have a **currency** now.\n\n- `price` is in minor units\n- the yen has none"


class History:
    def __init__(self, store):
        self.store, self.sessions, self.requests = store, {}, {}

    def role(self, name, state="idle", minutes=5, **more):
        values = {
            "id": f"session-{name}",
            "role": roles.ensure(self.store, name).id,
            "started_at": NOW - 3_600_000 + len(self.sessions),
            "state": state,
            "state_at": ago(minutes),
            "last_at": ago(minutes),
            "pid": os.getpid(),
            "pid_started": roster._started(os.getpid()),
        }
        session = Session.of(values | more)
        sessions.create(self.store, session)
        self.sessions[name] = session

    def draft(self, minutes, role, kind, text, to="", **fields):
        defaults = {
            "request": {"origin": "person"},
            "edit": {"path": text, "op": "update", "patch": PATCH},
            "decision": {"subkind": "decision"},
            "need": {"status": "open"},
            "message": {"subkind": "message", "status": "delivered"},
        }[kind]
        return TYPES[kind](
            id=f"{kind} {role} {minutes} {text}"[:200],
            at=ago(minutes),
            text=text,
            author=roles.ensure(self.store, role).id,
            recipient=roles.ensure(self.store, to).id if to else "",
            session=f"session-{role}",
            request="" if kind == "request" else self.requests.get(role, ""),
            **defaults | fields,
        )

    def add(self, minutes, role, kind, text, **fields):
        (record,) = writes.add(self.store, [self.draft(minutes, role, kind, text, **fields)])
        if kind == "request":
            self.requests[role] = record.id
        return record

    def tell(self, minutes, role, record, via="prompt"):
        text = f"[handoff] Reports from colleagues.\n- {record.ref} {record.text} {record.reason}"
        briefing = {"id": f"told {role} {minutes}", "at": ago(minutes), "epoch": 0, "mail": []}
        briefing |= {"via": via.replace("correction", "prompt"), "text": text, "size": len(text)}
        learned.save(self.store, self.sessions[role], briefing, [{"id": record.id, "via": via}])


def ago(minutes):
    return NOW - round(minutes * 60_000)


@contextlib.contextmanager
def history(world):
    """Use it before the hub starts."""
    world.configure(need_minutes=1e9, digest_minutes=1e9)
    db = Database(world.project)
    try:
        yield History(Store(db, world.project.id))
    finally:
        db.redis.connection_pool.disconnect()  # the hub takes the running server over


def fill(shop, **place):
    shop.role("frontend", "working", 2, doing="Add a footer", **place)
    last = shop.draft(6, "backend", "request", "Sell in Japan too").id
    shop.role("backend", "idle", 4, doing="Sell in Japan too", request=last, **place)
    shop.role("deploy", "waiting", 1, detail="Allow Bash: docker push", **place)
    add, prices = shop.add, {"topic": "prices", "files": ("api/products.py",)}
    add(28, "backend", "request", "Give every product a price", outcome="Prices are in.")
    add(27.9, "backend", "edit", "api/products.py")
    cents = add(27.5, "backend", "decision", "Prices are cents", reason="floats drift", **prices)
    add(27, "frontend", "request", "Show prices on the product page")
    shop.tell(26.9, "frontend", cents)
    add(26, "frontend", "edit", "web/app/[id]/page.tsx")
    add(25, "frontend", "need", "GET /cart with the total after tax", to="backend")
    add(24, "you", "decision", "Run the tests before you stop", subkind="convention")
    add(9, "deploy", "request", "Put the shop in a container")
    add(8, "deploy", "edit", "Dockerfile")
    add(7, "coordinator", "message", "You both edited api/settings.py", to="deploy")
    add(6, "backend", "request", "Sell in Japan too", outcome=ANSWER)
    reason = "the yen has no cents"
    add(
        5,
        "backend",
        "decision",
        "Prices are minor units",
        reason=reason,
        replaces=cents.id,
        **prices,
    )
    add(2, "frontend", "request", "Add a footer")
    shop.tell(1.9, "frontend", cents, "correction")
    add(1, "frontend", "message", "Prices now format in any currency", to="backend")
