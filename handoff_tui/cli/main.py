"""`handoff` and `handoff-tui`."""

import os
import sys

from handoff_tui.cli.caller import hub
from handoff_tui.errors import HandoffError
from handoff_tui.protocol import writing_calls
from handoff_tui.text import printable


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    has_options = any(argument.startswith("-") for argument in arguments)
    try:
        match arguments:
            # Loading Click would add a quarter to the time that a wake takes.
            case ["send", role, _, *_] if not has_options:
                sent = hub().run(writing_calls.send(role=role, text=" ".join(arguments[2:])))
                print(printable(sent["note"]), flush=True)
            case _:
                from handoff_tui.cli.commands import handoff

                handoff()
    except HandoffError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except BrokenPipeError:
        os._exit(1)  # a normal exit would flush again, and complain
    except KeyboardInterrupt:
        sys.exit("Aborted!")
