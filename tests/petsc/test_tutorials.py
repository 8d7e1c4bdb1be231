"""PETSc's own tutorials, unchanged, give the same answer through the plug-in as through PETSc's LU."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCES = Path("/usr/share/petsc/3.18/share/petsc/examples/src")

# Each one's arguments, and the solver whose last solution is compared.
TUTORIALS = {
    "ksp/ksp/tutorials/ex2.c": ("-m 60 -n 50 -random_exact_sol", "ksp"),
    "ksp/ksp/tutorials/ex45.c": ("-da_refine 1", "ksp"),
    "ksp/ksp/tutorials/ex56.c": ("-ne 7 -use_mat_nearnullspace", "ksp"),
    "snes/tutorials/ex5.c": ("-da_refine 3 -snes_rtol 1e-11", "snes"),
    "snes/tutorials/ex19.c": ("-da_refine 2 -lidvelocity 10 -grashof 100 -snes_rtol 1e-11", "snes"),
    "ts/tutorials/ex13.c": ("-da_refine 2 -ts_max_steps 10 -snes_rtol 1e-11", "ts"),
}
PLUG_INS = [
    "-ksp_type krylith",
    "-ksp_type fgmres -pc_type krylith",
    "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type krylith",
]


@pytest.fixture(scope="module", params=TUTORIALS)
def tutorial(request, tmp_path_factory):
    if not SOURCES.exists():
        pytest.skip("libpetsc3.18-dev-examples isn't installed")
    program = tmp_path_factory.mktemp("tutorial") / "program"
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "PETSc"], text=True).split()
    subprocess.run(["mpicc", "-w", SOURCES / request.param, "-o", program, *flags, "-lm"], check=True)
    return program, *TUTORIALS[request.param]


def run(tutorial, ranks, flags):
    program, arguments, solver = tutorial
    flags += f" {arguments} -ksp_rtol 1e-11 -ksp_error_if_not_converged -ksp_view -{solver}_view_solution binary:x"
    command = ["mpirun", "-n", str(ranks), program, *flags.split()]
    output = subprocess.check_output(command, cwd=program.parent, text=True, timeout=100)
    rows = np.fromfile(program.parent / "x", ">i4", count=2)[1]
    return np.frombuffer((program.parent / "x").read_bytes()[-8 * rows :], ">f8"), output


@pytest.mark.parametrize("ranks", [1, 2])
def test_gives_the_answer_of_lu(tutorial, ranks):
    expected, _ = run(tutorial, ranks, "-ksp_type preonly -pc_type redundant -redundant_pc_type lu")
    for flags in PLUG_INS:
        x, output = run(tutorial, ranks, f"-dll_append {os.environ['KRYLITH_PLUG_IN']} {flags}")
        assert "Krylith on" in output
        assert np.linalg.norm(x - expected) < 1e-8 * np.linalg.norm(expected), flags
