"""`handoff` and `handoff-tui`."""

import io
import os
import sys

import click

from handoff_tui.cli.commands import handoff
from handoff_tui.errors import HandoffError
from handoff_tui.text import printable, without_echo


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(handoff(standalone_mode=False))
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        sys.stderr.write(without_echo(printable(shown.getvalue())))
        sys.exit(error.exit_code)
    except HandoffError as error:
        sys.exit(f"Error: {without_echo(printable(str(error)))}")
    except BrokenPipeError:
        os._exit(1)  # a normal exit would flush again, and complain
    except (click.Abort, KeyboardInterrupt):
        sys.exit("Aborted!")
