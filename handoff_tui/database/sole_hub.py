"""Keeping a second hub off an external graph: both would issue the same refs."""

import contextlib
import os

from handoff_tui import locate
from handoff_tui.database.connection import Database
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

RENEW_SECONDS = 5
_LEASE_MILLISECONDS = 30_000


class SoleHub:
    """A lease in the graph, by the server's clock. A hub restarted on this machine inherits it."""

    def __init__(self, db: Database, project: Project) -> None:
        self._db, self.is_lost, data = db, False, project.data
        if not (token := locate.read(str(data / "hub.token"))):
            (data / "hub.token").write_text(token := os.urandom(8).hex())
        self._token = f"{token} {project.site()}"  # a copy of the folder is another hub
        self.hold()

    def hold(self, milliseconds: int = _LEASE_MILLISECONDS) -> None:
        held = self._db.write(
            "MATCH (m:Meta) WHERE coalesce(m.hub, $token) = $token OR m.hub_until < timestamp() "
            "SET m.hub = $token, m.hub_until = timestamp() + $milliseconds RETURN 1",
            token=self._token,
            milliseconds=milliseconds,
        )
        if not held:
            self.is_lost = True
            raise HandoffError(
                "Another hub is using this project's graph at HANDOFF_DB_URL, and a graph takes "
                "only one. To share between machines, unset HANDOFF_DB_URL and run "
                "`handoff team join URL --as NAME` on each. To move here, run `handoff stop` there."
            )

    def release(self) -> None:
        with contextlib.suppress(HandoffError):
            self.hold(-1)
