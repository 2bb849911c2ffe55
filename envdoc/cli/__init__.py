"""The `envdoc` command: arguments in, results out.

Results go to stdout, and all else to stderr. A fault that a user can mend is an `EnvdocError`, which `main` turns into
one line and status 2. A module that defines a command imports what it needs only when the command runs, so that
`--help` answers at once.
"""

import atexit
import gc
import signal
import sys

import click

from envdoc.cli import adopt, export, gate, site, sync, viewing
from envdoc.errors import EnvdocError

COMMANDS = (
    site.build,
    site.serve,
    viewing.list_,
    viewing.show,
    viewing.diff,
    export.export,
    gate.check,
    gate.lock,
    sync.sync,
    adopt.init,
    adopt.note,
)


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="gymnasium-envdoc", prog_name="envdoc")
def envdoc() -> None:
    """Measured documentation for Gymnasium environments and robot datasets.

    Exit status: 0 fine; 1 check found errors or diff found differences; 2 the call, config or input is wrong.
    """


def main() -> None:
    """Run the command line, and turn the errors that users can cause into one line and status 2."""
    # Collect seldom, since looking for cycles in parsed JSON doubles the time to read it; but then deeply, or the
    # syntax trees of thousands of pages pile up.
    gc.set_threshold(100_000, 1, 1)
    atexit.register(gc.freeze)  # Python's own last collection would take a tenth of a cached run
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))  # unwinds, so that clean-up runs
    try:
        envdoc(prog_name="envdoc")
    except (EnvdocError, OSError) as error:
        from envdoc.cli.output import say

        if isinstance(error, OSError) and error.strerror:
            say(f"Error: {error.filename or 'A file'}: {error.strerror}.")
        else:
            say(f"Error: {error}")
        sys.exit(2)
