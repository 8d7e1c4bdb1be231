import re
from pathlib import Path

import numpy as np
import scipy.sparse.linalg
from systems import diffusion, random_vectors, residual

import krylith


def text(page):
    return (Path(__file__).parents[2] / page).read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"```python\n(.*?)```", text(page), re.DOTALL)


def run(block, **names):
    exec(block, names)
    return names


def test_the_readmes_program():
    [program] = blocks("README.md")
    names = run(program)
    assert (names["result"].converged, names["info"]) == (True, 0)
    np.testing.assert_allclose(names["x"], names["result"].x, rtol=1e-5)


def test_the_page_on_structure():
    [program] = blocks("docs/structure.md")
    A = krylith.gallery("stokes", 3)
    b = random_vectors(A.shape[0])
    flow = run(program, krylith=krylith, A=A, b=b, is_pressure=A.diagonal() == 0)["flow"]
    assert flow.converged
    assert residual(A, b, flow.x) <= 1e-8


def test_the_page_on_many_solves():
    in_turn, batch, _ = blocks("docs/sequences.md")
    A = diffusion()
    B = random_vectors(3, A.shape[0])
    names = run(in_turn, krylith=krylith, A=A, x=None, steps=3, new_values=lambda _: 2 * A.data, load=B.__getitem__)
    assert residual(2 * A, B[2], names["x"]) <= 1e-8
    result = run(batch, krylith=krylith, A=A, values=np.outer([1, 2, 3], A.data), B=B)["result"]
    assert residual(3 * A, B[2], result.x[2]) <= 1e-8


def test_the_python_page():
    first, options, inside_scipy = blocks("docs/python.md")
    A = diffusion()
    b = random_vectors(A.shape[0])

    names = run(first, A=A, b=b, new_values=2 * A.data)
    assert residual(A, b, names["result"].x) <= 1e-8
    assert residual(A, b, names["x"]) <= 1e-8
    assert residual(2 * A, b, names["solver"].solve(b).x) <= 1e-10

    result = eval(options, {"krylith": krylith, "A": A, "b": b})
    assert (result.converged, result.solver, result.preconditioner) == (True, "gmres", "ilut")

    names = run(inside_scipy, krylith=krylith, scipy=scipy, A=A, b=b)
    assert names["info"] == 0
    assert residual(A, b, names["x"]) <= 1e-5


def test_the_tutorial_takes_the_iterations_and_reaches_the_errors_that_it_shows():
    page = "docs/tutorial.md"
    names = run("\n".join(blocks(page)))
    assert (names["first"].converged, names["first"].preconditioner) == (True, "jacobi")

    _, exact = names["simulate"](rtol=1e-11, **names["amg"])
    assert residual(names["assemble"](exact[-2]), exact[-2] + names["dt"] * names["flame"], exact[-1]) <= 1e-10

    table = re.findall(r"^\| (.+) \| ([\d,]+) \| (\S+) \|$", text(page), re.MULTILINE)
    assert [row[0] for row in table] == list(names["runs"])
    for name, shown_iterations, shown_error in table:
        iterations, states = names["runs"][name]
        np.testing.assert_allclose(sum(iterations), int(shown_iterations.replace(",", "")), rtol=0.05, err_msg=name)
        assert np.linalg.norm(states[-1] - exact[-1]) <= 10 * float(shown_error) * np.linalg.norm(exact[-1]), name
