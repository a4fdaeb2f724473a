"""What a pane runs first: it takes on the caller's variables, then becomes the real command.

A tmux server gives panes the variables that it started with, and `-e` would show a key to anyone
who lists processes. So they come through a paste buffer, as does the command, which may be longer
than tmux allows. This imports nothing of handoff.
"""

import json
import os
import signal
import subprocess
import sys


def main(tmux: str, buffer: str) -> None:
    # If the command fails at once, its pane must stay for `up` to read why.
    keep = ["set-option", "-p", "-t", os.environ["TMUX_PANE"], "remain-on-exit", "on"]
    take = ["show-buffer", "-b", buffer, ";", "delete-buffer", "-b", buffer]
    given = json.loads(subprocess.check_output([tmux, *keep, ";", *take]))
    command = given["command"]
    replaced = tuple(given["prefixes"])
    kept = {name: value for name, value in os.environ.items() if not name.startswith(replaced)}
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and that is inherited
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, kept | given["variables"])
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}")


if __name__ == "__main__":
    main(*sys.argv[1:])
