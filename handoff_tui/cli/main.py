"""`handoff` and `handoff-tui`."""

import os
import sys

from handoff_tui.cli import sending
from handoff_tui.errors import HandoffError


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    try:
        # Loading Click would double the time that a wake takes.
        if arguments[:1] == ["send"] and (message := sending.parse(arguments[1:])):
            sending.send(*message)
        else:
            from handoff_tui.cli.commands import handoff

            handoff()
    except HandoffError as error:
        from handoff_tui.text import printable

        sys.exit(f"Error: {printable(str(error))}")
    except BrokenPipeError:
        os._exit(1)  # a normal exit would flush again, and complain
    except KeyboardInterrupt:
        sys.exit("Aborted!")
