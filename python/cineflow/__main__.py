"""The `cineflow` command."""

import signal
import sys

from cineflow import _core


def main() -> int:
    # Python's own handler would only note a Ctrl-C until the command returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["cineflow", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
