"""Times each feature through Python, C++, C and the command, beside the obvious peer, and lists the worst ratios.

    python benchmarks/sweep/sweep.py build/release/bin
    python benchmarks/sweep/sweep.py --device cuda --rows 10000 1000000

The peers are SciPy, PyAMG, CuPy and Eigen. Without the folder of the programs, it times only Python.
"""

import argparse
import functools
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from inputs import System, heat_and_transport
from python_races import on_cpu, on_gpu
from races import Race, Timing, run

# What a SciPy user would write in the command's place. The interpreter's start counts, as the command's does.
SCRIPT = "import numpy, scipy.io, scipy.sparse.linalg as sl; A = scipy.io.mmread('heat.mtx').tocsr(); "
COMMANDS = {
    "solve": ("solve heat.mtx b.txt -o x.txt", "numpy.savetxt('y.txt', sl.spsolve(A, numpy.loadtxt('b.txt')))"),
    "multiply": ("multiply heat.mtx b.txt -o x.txt", "numpy.savetxt('y.txt', A @ numpy.loadtxt('b.txt'))"),
    "convert": ("convert heat.mtx x.npz", "scipy.sparse.save_npz('y.npz', A, compressed=False)"),
    "info": ("info heat.mtx", "abs(A - A.T).max(); abs(A).sum(1).max() / A.diagonal().min()"),
}


def through_the_command(programs: Path, folder: Path) -> Iterator[Race]:
    def output_of(command: list[str], file: str) -> np.ndarray | None:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return np.fromfile(folder / file, sep=" ") if file in command[-1] else None

    for feature, (arguments, script) in COMMANDS.items():
        yield Race(
            feature,
            "a SciPy script",
            functools.partial(output_of, [str(programs / "krylith"), *arguments.split()], "x.txt"),
            functools.partial(output_of, [sys.executable, "-c", SCRIPT + script], "y.txt"),
        )


def through_cpp_and_c(programs: Path, folder: Path) -> Iterator[tuple[str, Timing]]:
    lines = subprocess.run([programs / "krylith_sweep", folder], check=True, stdout=subprocess.PIPE, text=True).stdout
    for interface, feature, ours, theirs, difference in (line.split("\t") for line in lines.splitlines()):
        yield interface, Timing(feature, "Eigen", float(ours), float(theirs), float(difference))


def time_all(system: System, folder: Path, device: str, programs: Path | None) -> Iterator[tuple[str, Timing]]:
    for race in on_gpu(system) if device == "cuda" else on_cpu(system, folder):
        yield "Python", run(race)
    if programs:
        yield from through_cpp_and_c(programs.resolve(), folder)
        for race in through_the_command(programs.resolve(), folder):
            yield "command", run(race)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="?", type=Path, help="the folder of krylith and krylith_sweep")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--rows", nargs="+", type=int, default=[100, 10_000, 250_000])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # a fixed number of iterations doesn't converge
    results = []
    for rows in arguments.rows:
        system = heat_and_transport(rows)
        with tempfile.TemporaryDirectory() as folder:
            system.save(Path(folder))
            for interface, timing in time_all(system, Path(folder), arguments.device, arguments.programs):
                results.append((timing, f"{interface:8}{rows:9,} rows  {timing}"))
                print(results[-1][1], flush=True)
    results.sort(key=lambda result: result[0].speed_up)
    print("\nThe five worst:", *(line for _, line in results[:5]), sep="\n")
    sys.exit(0 if all(timing.agrees for timing, _ in results) else "Some answers differ from the peer's.")


if __name__ == "__main__":
    main()
