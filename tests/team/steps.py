"""What the tests of a team do on one of its machines."""

from tests.support.waiting import until


def join(world, url, person, share="decisions"):
    return world.hub.call("team_join", url=url, person=person, share=share)


def exchange(*worlds):
    for world in worlds * 2:
        until(
            lambda w=world: (
                (s := w.hub.call("team_status"))["state"] == "online" and not s["waiting"]
            )
        )


def decide(world, text, **more):
    return world.hub.call("decide", text=text, reason=f"Why {text}", **more)["record"]["ref"]
