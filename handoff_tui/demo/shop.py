"""The demo's repository: made in a new temporary folder, with a handoff home of its own."""

import contextlib
import os
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.git import running
from handoff_tui.hub import control
from handoff_tui.project import Project

FILES = {
    "README.md": "# shoplite\n\nA small shop: `web/` is the pages, `api/` the server.\n",
    "api/products.py": 'PRODUCTS = [\n    {"name": "Teapot"},\n    {"name": "Mug"},\n]\n',
    "api/settings.py": 'HOST = "localhost"\nPORT = 8000\n',
    "web/index.html": '<h1>shoplite</h1>\n<ul id="products"></ul>\n',
}
_CONFIG = {
    "user.name": "demo",
    "user.email": "demo@example.com",
    "commit.gpgSign": "false",
    "merge.verifySignatures": "false",
    "core.hooksPath": os.devnull,
    "handoff.check": f"{shlex.quote(sys.executable)} -m compileall -q api",
}


@contextlib.contextmanager
def temporary() -> Iterator[Project]:
    """Nothing is left afterwards, also when the terminal is closed: no file and no process."""
    before = dict(os.environ)
    handlers = {
        n: signal.signal(n, lambda *_: sys.exit(1)) for n in (signal.SIGHUP, signal.SIGTERM)
    }
    with tempfile.TemporaryDirectory(prefix="handoff-demo-", ignore_cleanup_errors=True) as folder:
        for name in [name for name in os.environ if name.startswith(("HANDOFF_", "GIT_"))]:
            del os.environ[name]
        os.environ["HANDOFF_HOME"] = str(Path(folder, "home"))
        project = Project.find(_repository(Path(folder, "shoplite")))
        try:
            yield project
        finally:
            control.stop(project)
            if project.sockets != project.data:
                shutil.rmtree(project.sockets, ignore_errors=True)
            os.environ.clear()
            os.environ.update(before)
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _repository(root: Path) -> Path:
    if not shutil.which("git"):
        raise HandoffError("The demo needs git. Install it and try again.")
    for path, content in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content)
    git(root, "init", "-b", "main")
    configure(root)
    commit(root, "Start")
    return root


def configure(root: Path) -> None:
    """Its check, and settings that keep the person's own signing and hooks out of it."""
    for name, value in _CONFIG.items():
        git(root, "config", name, value)


def commit(folder: Path, subject: str) -> None:
    git(folder, "add", ".")
    git(folder, "commit", "-m", subject)


def git(folder: Path, *command: str) -> None:
    no_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    if not (done := running.run(folder, *command, more=no_settings)).ok:
        raise HandoffError(f"git failed in the demo's repository: {done.errors.strip()}")
