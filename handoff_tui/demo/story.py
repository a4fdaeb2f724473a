"""The demo's story. The roles are scripted; all that handoff does and tells them is real."""

from handoff_tui.clients.claude.actor import Actor
from handoff_tui.demo import props, shop
from handoff_tui.demo.stage import Stage, expect
from handoff_tui.protocol import task_calls, writing_calls
from handoff_tui.tasks import checks, finishing, landing

CENTS = "floats drift: 0.1 + 0.2 put a cart total off by a cent"
YEN = "we open in Japan, and the yen has no cents"
PORT = "the load balancer only forwards to 8080"
ROUNDING = "a customer who was promised 15% must never get 14.9%"
_SETTINGS = "api/settings.py"


class Story(Stage):
    backend: Actor
    frontend: Actor
    deploy: Actor

    def play(self) -> None:
        """Until one task is ready, one asks a question and one has a conflict."""
        shop.configure(self.hub.project.root)
        self.scene("Three tasks, a sentence each. The sessions are scripted; all else is real.")
        for scene in (self._reason, self._need, self._port, self._correction, self._note):
            scene()

    def land_everything(self) -> None:
        backend, frontend, deploy = self.backend, self.frontend, self.deploy
        self.scene('L lands backend: checked, and its "wip" squashed into a commit with the why.')
        self._land(backend)
        self.scene("deploy now conflicts with main. One key sends that back to it.")
        self.hub.run(task_calls.send_back(role=deploy.name))
        self.woken(deploy, _SETTINGS)
        deploy.shell("git merge -q main")
        self.write(deploy, _SETTINGS, 'HOST = "0.0.0.0"\nPORT = 8080\nTAX = 0.08\n')
        deploy.use("resolve_need", ref="n2", how="The container serves the photos for now")
        deploy.shell("git commit -qam 'Merge main'")
        self.rest(deploy, "The settings now have both the port and the tax rate.")
        self._land(deploy)
        self.scene("frontend has asked a question. m answers it, as your own prompt.")
        self.hub.run(writing_calls.send(role=frontend.name, text="No, only in the cart"))
        self.woken(frontend, "only in the cart")
        self.rest(frontend, "Prices show in any currency, and the cart shows the tax.")
        landing.commit_leftovers(self.hub, frontend.name)
        self._land(frontend)
        self.scene("F finishes each. Its session, worktree and branch go, and the why stays.")
        for actor in (backend, deploy, frontend):
            finishing.finish(self.hub, actor.name)
            self.beat()

    def leave_a_task(self) -> None:
        self.scene("One more task, which you get to review and land.")
        actor, _ = self.new("discounts", "Add discount codes")
        self.write(actor, "api/discounts.py", props.DISCOUNTS)
        self.decide(actor, "A discount is rounded up", ROUNDING, "discounts", "api/discounts.py")
        readme = (actor.folder / "README.md").read_text()
        self.write(
            actor, "README.md", f"{readme}\nAdd a discount to `CODES` in api/discounts.py.\n"
        )
        shop.commit(actor.folder, "wip")
        self.rest(actor, props.READY)

    def _reason(self) -> None:
        self.scene("backend makes a choice in its own worktree, and records why.")
        self.backend, _ = self.new("backend", "Give every product a price")
        self.write(self.backend, "api/products.py", props.PRICES)
        self.decide(self.backend, "Prices are integer cents", CENTS, "prices", "api/products.py")
        self.rest(self.backend, "Every product has a price, in integer cents.")
        self.scene("frontend never asked, but hears that reason before it writes a line.")
        self.frontend, told = self.new("frontend", "Show prices on the product page")
        expect(told, CENTS)
        self.beat(2)
        self.write(self.frontend, "web/price.js", props.DOLLARS)

    def _need(self) -> None:
        frontend, backend = self.frontend, self.backend
        self.scene("frontend needs something from backend, which is idle. That wakes it.")
        frontend.use("record_need", role="backend", need="GET /cart with the total after tax")
        self.rest(frontend, "Prices show in dollars, divided by 100. The cart waits for backend.")
        self.woken(backend, "total after tax")
        self.write(backend, "api/cart.py", props.CART)
        self.write(backend, _SETTINGS, 'HOST = "localhost"\nPORT = 8000\nTAX = 0.08\n')
        backend.use("resolve_need", ref="n1", how="GET /cart returns total, in cents")
        self.rest(backend, "GET /cart is there. The tax rate is in api/settings.py.")
        self.woken(frontend, "returns total")
        self.write(frontend, "web/cart.js", 'export const cart = () => fetch("/cart");\n')
        self.rest(frontend, "The cart shows its total.")

    def _port(self) -> None:
        self.scene("deploy is about to change a file that backend has changed, and is told so.")
        self.deploy, _ = self.new("deploy", "Put the shop in a container")
        self.write(self.deploy, "Dockerfile", "FROM python:3.12-slim\nCOPY api api\nEXPOSE 8080\n")
        expect(self.deploy.read(_SETTINGS), "backend")
        self.beat(2)
        self.write(self.deploy, _SETTINGS, 'HOST = "0.0.0.0"\nPORT = 8080\n')
        self.decide(self.deploy, "The API listens on port 8080", PORT, "ports", _SETTINGS)
        shop.commit(self.deploy.folder, "Put the shop in a container")
        self.rest(self.deploy, "The shop runs in a container, on port 8080.")

    def _correction(self) -> None:
        frontend, backend = self.frontend, self.backend
        self.scene("backend changes its mind about cents.")
        backend.prompt("Sell in Japan too")
        self.write(backend, "api/products.py", props.CURRENCIES)
        text = "Prices are minor units with a currency code"
        self.decide(backend, text, YEN, "prices", "api/products.py", replaces="d1")
        shop.commit(backend.folder, "wip")
        self.rest(backend, props.FOUND_OUT)
        self.scene("frontend was told the old decision, so it is corrected, whatever it is on now.")
        expect(frontend.prompt("Add a footer"), YEN)
        self.beat(2)
        self.write(frontend, "web/price.js", props.ANY_CURRENCY)
        frontend.use("record_need", role="deploy", need="A CDN for product photos")
        self.rest(frontend, "The footer is in, and prices work in yen.")
        self.woken(self.deploy, "CDN")
        self.rest(self.deploy, "The shop runs in a container. A CDN needs an account first.")

    def _note(self) -> None:
        self.scene("backend only mentioned a dead end. A small model, here a script, notes it.")
        self.draw_note(props.NOTE)
        self.beat(2)
        self.scene("frontend is about to walk into that dead end, and the note arrives first.")
        expect(self.frontend.prompt("Round the tax for each line of the cart"), "payment provider")
        self.beat(2)
        self.rest(self.frontend, props.QUESTION)
        checks.check(self.hub, self.backend.name)

    def _land(self, actor: Actor) -> None:
        prepared = landing.prepare(self.hub, actor.name)
        landing.land(self.hub, prepared, landing.squash_message(self.hub, prepared))
        self.beat(2)
