"""A small, fixed history of four roles, recorded through the real hook. `ask` is scored on it."""

from pathlib import Path

from handoff_tui.clients.claude.actor import Actor
from handoff_tui.project import Project
from handoff_tui.protocol.client import HubClient


def play(root: Path) -> list[Actor]:
    """The sessions, which the caller closes. `docs` has ended and `backend` is working."""
    project = Project.find(root)
    person = HubClient(project)
    person.call("status")
    quiet = {"HANDOFF_HOLD_EDITS": "0"}
    actors = [Actor(name, root, quiet) for name in ("backend", "frontend", "deploy", "docs")]
    backend, frontend, deploy, docs = actors

    def call(actor, method, **parameters):
        HubClient(project, {"session": actor.id}).call(method, **parameters)

    def decide(actor, text, reason, topic, *files, **more):
        call(actor, "decide", text=text, reason=reason, topic=topic, files=files, **more)

    for actor in actors:
        actor.start()
    backend.prompt("Add the cart API")
    backend.write("api/cart.py", "total = 0.0\n")
    backend.write("shared/types.ts", "type Price = number\n")
    decide(backend, "Prices are floats", "Simplest to print", "prices", "api/cart.py")
    backend.stop("The cart API is in.")

    frontend.prompt("Show the cart total")
    frontend.read("api/cart.py")
    frontend.read("shared/types.ts")
    frontend.write("web/Cart.tsx", "<Total />\n")
    frontend.write("shared/types.ts", "type Price = number\ntype Cart = Price[]\n")
    decide(frontend, "Cart state lives in Zustand", "Redux is too heavy", "state", "web/Cart.tsx")
    call(frontend, "need", role="backend", text="Return avatarUrl from GET /me")
    frontend.stop("The total shows.")

    backend.prompt("Fix the rounding bug in totals")
    backend.write("api/cart.py", "total_cents = 0\n")
    backend.write("api/me.py", "avatarUrl = ''\n")
    cents = "Prices are integer cents", "Floats lost a cent on large carts"
    decide(backend, *cents, "prices", "api/cart.py", replaces="d1")
    call(backend, "resolve", ref="n1", how="GET /me now has avatarUrl")
    call(backend, "need", role="deploy", text="Set STRIPE_KEY in staging")
    call(backend, "send", role="frontend", text="Divide totals by 100 to show them")
    backend.stop("Totals are exact.")

    deploy.prompt("Put the shop in Docker")
    deploy.write("Dockerfile", "FROM python\n")
    decide(deploy, "Images are built on Alpine", "They are smaller", "images", "Dockerfile")
    call(deploy, "retract", ref="d4", why="Alpine has no wheels for numpy")
    decide(deploy, "Staging deploys on every merge", "Drift hid two bugs", "staging")
    deploy.stop("It builds.")

    docs.prompt("Explain how checkout works")
    docs.read("api/cart.py")
    call(docs, "need", role="frontend", text="Send a screenshot of the cart")
    call(docs, "resolve", ref="n3", how="A diagram will do", status="withdrawn")
    docs.stop("Checkout has three steps.")
    docs.hook("SessionEnd", reason="other")

    frontend.prompt("Format prices from cents")
    frontend.write("web/Cart.tsx", "<Total cents />\n")
    call(frontend, "need", role="backend", text="Add a currency field to the cart")
    frontend.stop("Prices are formatted.")

    backend.prompt("Add discount codes")
    backend.write("api/cart.py", "total_cents = 0\ndiscount = 0\n")
    person.call("decide", text="Every endpoint has a test", reason="", convention=True)
    person.call("send", role="docs", text="Document the discount codes")
    return actors
