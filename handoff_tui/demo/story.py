"""The demo's story. The roles are scripted; all that handoff tells them is real."""

import subprocess
import threading
from collections.abc import Callable

from handoff_tui.clients.claude.actor import Actor
from handoff_tui.demo import props
from handoff_tui.demo.shop import commit
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import worktrees

ROLES = ("frontend", "backend", "deploy")
CENTS = "floats drift: 0.1 + 0.2 put a cart total off by a cent"
YEN = "we open in Japan, and the yen has no cents"
PORT = "the load balancer only forwards to 8080"
ROUNDING = "a customer who was promised 15% must never get 14.9%"
_PATIENCE_SECONDS = 60
_PATIENT = {"HANDOFF_HOOK_SECONDS": str(_PATIENCE_SECONDS)}  # a slow machine drops no scene


class Stopped(Exception):
    """The person has left."""


class Story:
    def __init__(self, project: Project, narrate: Callable[[str], object], pace: float) -> None:
        """`pace` is the seconds that one step stays on the screen."""
        self.hub, self._narrate, self._pace = HubClient(project), narrate, pace
        self.actors = [Actor(role, project.worktree, _PATIENT) for role in ROLES]
        self.frontend, self.backend, self.deploy = self.actors
        self.stopping = threading.Event()
        self._waiters: dict[Actor, subprocess.Popen[str]] = {}

    def play(self) -> None:
        self._scene(
            "Three scripted sessions share one repository. Hooks, tools and graph are real."
        )
        self.hub.run(reading_calls.status())
        for actor in self.actors:
            actor.start()
            actor.connect()
        self._beat(2)
        for scene in (
            self._reason,
            self._need,
            self._held_edit,
            self._correction,
            self._branch,
            self._person,
        ):
            scene()

    def answer_the_person(self) -> None:
        """After the story, a message still wakes a role, which says that it is only a script."""
        while not self.stopping.wait(0.2):
            for actor, waiter in list(self._waiters.items()):
                if waiter.poll() is not None:
                    actor.wake()
                    text = "That woke me. I am a script; a real session would now act on it."
                    actor.use("send_message", role="you", text=text)
                    self._rest(actor, "Answered the person.")

    def close(self) -> None:
        for actor in self.actors:
            actor.close()

    def _reason(self) -> None:
        frontend, backend = self.frontend, self.backend
        self._scene("backend makes a choice, and records why.")
        backend.prompt("Give every product a price")
        self._write(backend, "api/products.py", props.PRICES)
        self._decide(backend, "Prices are integer cents", CENTS, "prices", "api/products.py")
        self._rest(backend, "Every product has a price, in integer cents.")
        self._scene("frontend never asked, but hears that reason before it writes a line.")
        _expect(frontend.prompt("Show prices on the product page"), CENTS)
        self._beat(2)
        self._write(frontend, "web/price.js", props.DOLLARS)

    def _need(self) -> None:
        frontend, backend = self.frontend, self.backend
        self._scene("frontend needs something from backend, which is idle. That wakes it.")
        frontend.use("record_need", role="backend", need="GET /cart with the total after tax")
        self._rest(frontend, "Prices show in dollars, divided by 100. The cart waits for backend.")
        self._woken(backend, "total after tax")
        self._write(backend, "api/cart.py", props.CART)
        self._write(backend, "api/settings.py", 'HOST = "localhost"\nPORT = 8000\nTAX = 0.08\n')
        backend.use("resolve_need", ref="n1", how="GET /cart returns total, in cents")
        self._rest(backend, "GET /cart is there. The tax rate is in api/settings.py.")
        self._woken(frontend, "returns total")
        self._write(frontend, "web/cart.js", 'export const cart = () => fetch("/cart");\n')
        self._rest(frontend, "The cart shows its total.")

    def _held_edit(self) -> None:
        deploy = self.deploy
        self._scene(
            "deploy is about to overwrite backend's change. The edit is held once, with why."
        )
        deploy.prompt("Put the shop in a container")
        self._write(deploy, "Dockerfile", "FROM python:3.12-slim\nCOPY api api\nEXPOSE 8080\n")
        _expect(deploy.write("api/settings.py", 'HOST = "0.0.0.0"\nPORT = 8080\n'), "backend")
        self._beat(3)
        self._scene("It keeps backend's line. The coordinator tells both that they share the file.")
        self._write(deploy, "api/settings.py", 'HOST = "0.0.0.0"\nPORT = 8080\nTAX = 0.08\n')
        self._decide(deploy, "The API listens on port 8080", PORT, "ports", "api/settings.py")

    def _correction(self) -> None:
        frontend, backend = self.frontend, self.backend
        self._scene("backend changes its mind about cents.")
        backend.prompt("Sell in Japan too")
        self._write(backend, "api/products.py", props.CURRENCIES)
        text = "Prices are minor units with a currency code"
        self._decide(backend, text, YEN, "prices", "api/products.py", replaces="d1")
        self._rest(backend, "Every price now has a currency.")
        self._scene(
            "frontend was told the old decision, so it is corrected, whatever it is on now."
        )
        _expect(frontend.prompt("Add a footer"), YEN)
        self._beat(2)
        self._write(frontend, "web/price.js", props.ANY_CURRENCY)
        frontend.use("send_message", role="backend", text="Prices now format in any currency")
        self._woken(backend, "any currency")
        self._rest(backend, "Nothing to change.")

    def _branch(self) -> None:
        self._scene("backend takes its next task to a worktree, on a branch of its own.")
        project, actor = self.hub.project, self.backend
        commit(project.worktree, "Add prices, a cart and a container")
        actor.folder = worktrees.for_role(project, actor.name)
        actor.prompt("Add discount codes")
        self._write(actor, "api/discounts.py", props.DISCOUNTS)
        self._decide(actor, "A discount is rounded up", ROUNDING, "discounts", "api/discounts.py")
        actor.stop("Codes work, as a **percentage** off the net price.")
        actor.prompt("Say in the README how to add a code")
        readme = (actor.folder / "README.md").read_text()
        self._write(
            actor, "README.md", f"{readme}\nAdd a discount to `CODES` in api/discounts.py.\n"
        )
        commit(actor.folder, "Add discount codes")
        self._scene("It finishes. You read its answer here, without visiting its terminal.")
        self._rest(actor, props.READY)
        self._beat(2)

    def _person(self) -> None:
        self._scene("deploy needs your permission, so it goes first.")
        self.deploy.hook(
            "PermissionRequest", tool_name="Bash", tool_input={"command": "docker push"}
        )
        self.frontend.use("record_need", role="deploy", need="A CDN for product photos")
        self._rest(self.frontend, "The footer is in, and prices work in yen.")

    def _decide(
        self, actor: Actor, text: str, reason: str, topic: str, path: str, **more: str
    ) -> None:
        actor.use(
            "record_decision", decision=text, reason=reason, topic=topic, files=[path], **more
        )
        self._beat(2)

    def _write(self, actor: Actor, path: str, content: str) -> None:
        actor.write(path, content)
        self._beat()

    def _rest(self, actor: Actor, outcome: str) -> None:
        actor.stop(outcome)
        self._beat()
        self._waiters[actor] = actor.wait()

    def _woken(self, actor: Actor, by: str) -> None:
        try:
            self._waiters[actor].wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise HandoffError(f"The demo failed: {actor.name} was not woken.") from None
        _expect(actor.wake(), by)
        self._beat()

    def _scene(self, caption: str) -> None:
        self._narrate(caption)
        self._beat()

    def _beat(self, steps: int = 1) -> None:
        if self.stopping.wait(self._pace * steps):
            raise Stopped


def _expect(told: str, words: str) -> None:
    if words not in told:
        raise HandoffError(f"The demo failed: a session should have been told {words!r}: {told!r}")
