"""Sharing a process with the interpreter: its threads, its signals and its memory."""

import gc
import signal
import subprocess
import sys
import textwrap
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from systems import convection, diffusion, random_vectors, residual

import krylith


class FromTheCallerError(Exception):
    pass


def endless_solver(**options):
    """It would creep on until its time limit."""
    A = krylith.gallery("diffusion5", 300)
    return krylith.Solver(
        A, solver="gmres", preconditioner=None, restart=2, rtol=1e-14, max_iterations=10**9, time_limit=60, **options
    )


@pytest.fixture
def press_ctrl_c_soon():
    """A script's background job inherits an ignored SIGINT, and Python then installs no handler of its own."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    signal.signal(signal.SIGINT, inherited)


def run(script):
    code = f"import krylith, numpy as np\n{textwrap.dedent(script)}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.parametrize("where", ["A", "preconditioner", "callback"])
def test_an_exception_propagates_and_the_solver_still_works(kind, where):
    A, b = diffusion(), random_vectors(49)
    dense = kind.array(A.toarray())
    functions = {"A": lambda x: dense @ x, "preconditioner": lambda x: x, "callback": lambda progress: None}
    calls, working = iter(range(10**6)), functions[where]

    def fails_once(argument):
        if next(calls) == 1:
            raise FromTheCallerError(where)
        return working(argument)

    functions[where] = fails_once
    function = krylith.Function(functions.pop("A"), like=kind.array(b), device=kind.solves_on)
    solver = krylith.Solver(function, solver="gmres", **functions)
    with pytest.raises(FromTheCallerError, match=where):
        solver.solve(kind.array(b))
    assert residual(A, b, solver.solve(kind.array(b)).x) <= 1e-8


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_other_threads_run_and_ctrl_c_interrupts(device, press_ctrl_c_soon):
    if device == "cuda" and krylith.gpu_count() == 0:
        pytest.skip("no GPU")
    solver = endless_solver(device=device)
    # The timer's thread needs the GIL to send the signal, and only a solve that was interrupted leaves no result.
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt) as caught:
        solver.solve(np.ones(300**2))
    assert "result" not in caught.traceback[-1].locals
    assert solver.solve(np.zeros(300**2)).converged


def test_ctrl_c_interrupts_a_set_up(press_ctrl_c_soon):
    A = krylith.gallery("diffusion7", 60)
    for set_up in (
        lambda: krylith.Solver(A, solver="direct", threads=1),
        lambda: krylith.Preconditioner(A, "ilut", factor={"drop_tolerance": 0, "fill_limit": 1000}),
    ):
        press_ctrl_c_soon()
        with pytest.raises(KeyboardInterrupt):
            set_up()


def test_threads_share_a_matrix_and_a_preconditioner(kind):
    A = diffusion(30)
    matrix = krylith.Matrix(kind.matrix(A), device=kind.solves_on)
    M = krylith.Preconditioner(matrix, "amg")

    def solve(seed):
        b = random_vectors(900, seed=seed)
        return residual(A, b, krylith.solve(matrix, kind.array(b), preconditioner=M).x)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(solve, range(12))) <= 1e-8


def test_nothing_is_renewed_under_a_solve():
    A, b = diffusion(), random_vectors(49)
    M = krylith.Preconditioner(A, "ic0")
    refusals = []

    def meddle(progress):
        for action in (lambda: solver.solve(b), lambda: solver.update(2 * A.data), solver.refresh, M.refresh):
            with pytest.raises(RuntimeError, match="at work") as caught:
                action()
            refusals.append(caught)

    solver = krylith.Solver(A, preconditioner=M, callback=meddle)
    assert residual(A, b, solver.solve(b).x) <= 1e-8
    assert refusals


def test_a_solver_that_preconditions_another_is_at_work():
    A, b = diffusion(), random_vectors(49)
    inner = krylith.Solver(A, solver="cg", max_iterations=2)
    refusals = []

    def meddle(progress):
        for action in (lambda: inner.solve(b), inner.refresh, lambda: inner.as_operator() @ b):
            with pytest.raises(RuntimeError, match="at work") as caught:
                action()
            refusals.append(caught)

    assert residual(A, b, krylith.solve(A, b, preconditioner=inner, callback=meddle).x) <= 1e-8
    assert refusals


def test_viewed_arrays_live_as_long_as_the_solver_and_no_longer():
    A, b = convection(), random_vectors(49)
    given = A.copy()
    arrays = [weakref.ref(array) for array in (given.indptr, given.indices, given.data)]
    solver = krylith.Solver(krylith.Matrix(given))
    del given
    assert all(array() is not None for array in arrays)
    assert residual(A, b, solver.solve(b).x) <= 1e-8
    del solver
    assert all(array() is None for array in arrays)


def test_a_solver_outlives_its_matrix(kind):
    A, b = convection(), random_vectors(49)
    given = kind.matrix(A)
    solver = krylith.Solver(given, device=kind.solves_on)
    del given
    others = [kind.matrix(scipy.sparse.csr_array(0 * A)) for _ in range(8)]  # which would reuse freed memory
    assert residual(A, b, solver.solve(kind.array(b)).x) <= 1e-8
    del others


def test_a_cycle_through_a_function_is_collected():
    class Model:
        def __init__(self):
            self.solver = krylith.Solver(krylith.Function(self.multiply, like=np.ones(3)), callback=self.multiply)

        def multiply(self, x):
            return x

    model = weakref.ref(Model())
    gc.collect()
    assert model() is None


def test_a_forked_child_solves():
    done = run("""
        import os
        A, b = krylith.gallery("diffusion5", 150), np.ones(150**2)
        krylith.solve(A, b, threads=2)
        if os.fork() == 0:
            print(krylith.solve(A, b, threads=2).status, flush=True)
            os._exit(0)
        os.wait()
    """)
    assert done.stdout == "converged\n", done.stderr


@pytest.mark.parametrize("A", ["A", "lambda x: A @ x"])
def test_the_interpreter_exits_under_a_daemon_thread(A):
    done = run(f"""
        import threading, time
        A, b = krylith.gallery("diffusion5", 30), np.ones(900)
        def work():
            while True:
                krylith.solve({A}, b)
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_command():
    command = [sys.executable, "-m", "krylith"]
    assert krylith.__version__ in subprocess.check_output([*command, "--version"], text=True)
    assert subprocess.run([*command, "solve", "--solver", "sor"], capture_output=True, check=False).returncode == 2
