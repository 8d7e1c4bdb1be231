"""Times CPU solves with all threads and with one, on an idle machine and while another process holds a core.

python benchmarks/busy_core.py build/release/bin/krylith [OTHER_BUILD ...]

Each run is a new process, and the runs of a row take turns, so that a drift in the machine's speed falls on all alike.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator

SYSTEMS = [
    "diffusion5:128 --preconditioner jacobi",
    "diffusion7:32 --preconditioner amg",
    "diffusion7:48 --preconditioner jacobi",
    "diffusion7:100 --preconditioner amg",
]


@contextlib.contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def milliseconds(program: str, system: str, flags: list[str]) -> float:
    command = [program, "solve", *f"gallery:{system}".split(), "--solver", "cg", "--device", "cpu", "--json", *flags]
    defaults = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    report = json.loads(subprocess.run(command, env=defaults, capture_output=True, check=True).stdout)
    return 1e3 * float(report["setup_seconds"] + report["solve_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="+", help="krylith commands, of which the first also runs with one thread")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--system", action="append", help="in place of the usual ones, as 'mesh:100000 --rtol 1e-6'")
    arguments = parser.parse_args()
    entrants = [(arguments.programs[0], ["--threads", "1"]), *((program, []) for program in arguments.programs)]

    print("Medians of set-up plus solve, in ms.\n")
    print("| Machine | System | One thread |", " | ".join(arguments.programs), "|")
    print("| --- | --- |" + " ---: |" * len(entrants))
    for machine, load in (("Idle", contextlib.nullcontext), ("One core held", busy_process)):
        for system in arguments.system or SYSTEMS:
            with load():
                runs = [[milliseconds(p, system, flags) for p, flags in entrants] for _ in range(arguments.runs)]
            medians = (f"{statistics.median(times):.1f}" for times in zip(*runs, strict=True))
            print(f"| {machine} | `{system}` |", " | ".join(medians), "|", flush=True)


if __name__ == "__main__":
    main()
