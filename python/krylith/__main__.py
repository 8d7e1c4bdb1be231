"""The `krylith` command, which is a program of its own within this package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    folder = Path(__file__).with_name("bin")
    # Where /proc isn't mounted, the loader finds the program's libraries by this variable.
    os.execve(folder / "krylith", ["krylith", *sys.argv[1:]], {**os.environ, "LD_ORIGIN_PATH": str(folder)})


if __name__ == "__main__":
    main()
