"""Options, results and callbacks."""

import pickle
import time

import numpy as np
import pytest
import scipy.sparse
from systems import convection, diffusion, random_vectors, residual, to_numpy

import krylith


@pytest.mark.parametrize("name", krylith.solver_names()[1:])
def test_every_solver_in_the_table(name):
    A, b = diffusion(), random_vectors(49)
    result = krylith.solve(A, b, solver=name, rtol=1e-11)
    assert result.solver == name
    assert np.linalg.norm(result.x - np.linalg.solve(A.toarray(), b)) <= 1e-8


@pytest.mark.parametrize("name", krylith.preconditioner_names()[1:])
def test_every_preconditioner_in_the_table(kind, name):
    A, b = diffusion(), random_vectors(49)
    result = krylith.solve(kind.matrix(A), kind.array(b), preconditioner=name, device=kind.solves_on)
    assert result.preconditioner == name
    assert residual(A, b, result.x) <= 1e-8


def test_the_list_of_options():
    listed = {option.name: option for option in krylith.list_options()}
    assert listed["shadow_vectors"] == ("shadow_vectors", "integer", (), "1 to 8", 4, "IDR's s")
    assert listed["solver"].choices == tuple(krylith.solver_names())
    assert [listed[name].default for name in ("pack", "rtol", "factor.drop_tolerance")] == [True, None, 1e-4]
    defaults = {name: option.default for name, option in listed.items()}
    A, b = diffusion(), random_vectors(49)
    np.testing.assert_array_equal(krylith.solve(A, b, **defaults).x, krylith.solve(A, b).x)


@pytest.mark.parametrize("name", [option.name for option in krylith.list_options()])
def test_every_option_is_checked_by_the_library_whether_dotted_or_nested(name):
    nested = "nonsense"
    for key in reversed(name.split(".")):
        nested = {key: nested}
    for options in ({name: "nonsense"}, nested):
        with pytest.raises(ValueError, match=f'{name} (is|named) "nonsense"'):
            krylith.solve(diffusion(), random_vectors(49), **options)


def test_chebyshevs_options():
    A, x = diffusion(), random_vectors(49)
    bounds = {"chebyshev.smallest_eigenvalue": 1, "chebyshev.largest_eigenvalue": 3}
    M = krylith.Preconditioner(A, "chebyshev", chebyshev={"steps": 1}, **bounds)
    np.testing.assert_allclose(M @ x, x / A.diagonal() / 2)


def test_options_reach_the_library():
    A, b = convection(12), random_vectors(144)

    def iterations(**options):
        return krylith.solve(A, b, solver="gmres", **options).iterations

    assert iterations(preconditioner="ilut", factor={"drop_tolerance": 0, "fill_limit": 100}) == 1
    assert iterations(preconditioner="ilut", factor={"drop_tolerance": 0.5, "matching": np.False_}) > 3
    assert iterations(preconditioner=None, restart=np.int64(2)) > iterations(preconditioner=None, restart=None)
    assert iterations(rtol=np.float32(0.1)) < iterations(rtol=1e-12)
    assert iterations(atol=np.linalg.norm(b) + 1) == 0


def test_a_penalty_hides_no_equation(kind):
    A = scipy.sparse.csr_array(np.array([[1e30, -1, 0], [-1, 2, -1], [0, -1, 1e30]]))
    A, b = kind.matrix(A), kind.array(np.array([1e30, 0, 1e30]))
    result = krylith.solve(A, b, device=kind.solves_on)
    np.testing.assert_allclose(to_numpy(result.x), 1, rtol=1e-8)
    assert result.error_estimate <= 1e-8
    for method in (krylith.scipy.cg, krylith.scipy.bicgstab, krylith.scipy.gmres, krylith.scipy.minres):
        x, info = method(A, b, device=kind.solves_on)
        assert info == 0
        np.testing.assert_allclose(to_numpy(x), 1, rtol=1e-4)


def test_warns_of_an_error_that_stays_large():
    A = 1 / (np.arange(14) + np.arange(14)[:, None] + 1)
    with pytest.warns(krylith.AccuracyWarning, match="relative error may be"):
        result = krylith.solve(A, A @ random_vectors(14), solver="gmres", preconditioner="jacobi")
    assert result.converged
    assert result.error_estimate > 1e-2
    assert result.accuracy_warning in result.warnings


def test_mirrors_one_triangle(kind):
    A, b = diffusion(), random_vectors(49)
    upper = kind.matrix(scipy.sparse.triu(A, format="csr"))
    result = krylith.solve(upper, kind.array(b), mirror="symmetric", device=kind.solves_on)
    assert residual(A, b, result.x) <= 1e-8


def test_null_spaces(kind):
    A = diffusion()
    A = scipy.sparse.csr_array(A - scipy.sparse.diags(A @ np.ones(49)))
    b = random_vectors(49) + 3
    for null_space in ("constant", kind.array(np.ones(49))):
        result = krylith.solve(kind.matrix(A), kind.array(b), null_space=null_space, device=kind.solves_on)
        assert residual(A, b - b.mean(), result.x) <= 1e-8
        assert result.removed_fraction == pytest.approx(7 * b.mean() / np.linalg.norm(b))


def test_a_near_null_space_reaches_amg():
    A = krylith.gallery("diffusion5", 40)
    scale = np.where(random_vectors(1600) > 0, 1.0, -1.0)
    A, b = scipy.sparse.diags(scale) @ A @ scipy.sparse.diags(scale), random_vectors(1600)
    without = krylith.solve(A, b, preconditioner="amg")
    assert krylith.solve(A, b, preconditioner="amg", amg={"near_null_space": scale}).iterations < without.iterations


def test_the_result():
    result = krylith.solve(diffusion(), random_vectors(49))
    assert len(result.history) == result.iterations + 1
    assert (result.history[0], result.history[-1]) == (1, result.relative_residual)
    assert str(result) == result.explanation
    assert result.explanation.startswith(f"converged after {result.iterations} iterations of cg")
    assert "because" in result.explanation
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).x, result.x)


def test_the_attempts_lead_straight_to_the_answer():
    A, b = scipy.sparse.csr_array(np.roll(np.eye(400), 1, axis=0)), np.eye(400)[0]
    result = krylith.solve(A, b, restart=7, allow_direct=False)
    first, *_, last = result.attempts
    assert first.status != "converged"
    assert first.reason in result.explanation
    assert str(first) in result.explanation
    assert (last.status, last.solver, last.preconditioner) == ("converged", result.solver, result.preconditioner)
    assert (last.iterations, last.relative_residual) == (result.iterations, result.relative_residual)
    np.testing.assert_array_equal(last.history, result.history)
    assert last.options["restart"] == 7

    again = krylith.solve(A, b, **last.options)
    assert [attempt.reason for attempt in again.attempts] == [""]
    np.testing.assert_array_equal(again.x, result.x)


def test_the_factors_summary(kind):
    A = scipy.sparse.csr_array(krylith.gallery("diffusion5", 12) - 2.5 * scipy.sparse.eye(144))
    result = krylith.solve(kind.matrix(A), kind.array(random_vectors(144)), solver="direct", device=kind.solves_on)
    summary, eigenvalues = result.factor_summary, np.linalg.eigvalsh(A.toarray())
    assert summary.inertia == ((eigenvalues > 0).sum(), (eigenvalues < 0).sum(), 0)
    assert (summary.sign, summary.log_determinant) == pytest.approx(tuple(np.linalg.slogdet(A.toarray())))
    assert str(summary).startswith(f"ldl, with {summary.entries} entries")
    assert krylith.solve(A, np.zeros(144), solver="gmres").factor_summary is None


def test_amgs_summary(kind):
    A = krylith.gallery("diffusion5", 40)
    options = {"device": kind.solves_on, "amg": {"smoother": "chebyshev", "coarsest_rows": 50}}
    result = krylith.solve(kind.matrix(A), kind.array(random_vectors(1600)), preconditioner="amg", **options)
    summary = result.amg_summary
    assert summary.levels[0] == (1600, A.nnz)
    assert summary.levels[-1].rows <= 50
    assert summary.operator_complexity == pytest.approx(sum(level.nnz for level in summary.levels) / A.nnz)
    assert (summary.coarsening, summary.smoother, summary.block_size) == ("classical", "chebyshev", 1)
    assert str(summary.levels[1].nnz) in str(summary)
    assert pickle.loads(pickle.dumps(summary)) == summary
    assert krylith.Preconditioner(kind.matrix(A), "amg", **options).amg_summary.levels == summary.levels
    assert krylith.Preconditioner(A, "jacobi").amg_summary is None
    assert krylith.solve(A, random_vectors(1600), preconditioner="jacobi").amg_summary is None


def test_each_second_is_counted_once_as_set_up_or_as_solve():
    b = random_vectors(3)
    A = krylith.Function(lambda x: 2 * x, like=b, refresh=lambda: time.sleep(0.05))
    start = time.perf_counter()
    solver = krylith.Solver(A, callback=lambda _: time.sleep(0.02))
    first, second = solver.solve(b), solver.solve(b)
    solver.refresh()
    third = solver.solve(b)
    elapsed = time.perf_counter() - start
    assert first.setup_seconds > second.setup_seconds == 0
    assert third.setup_seconds >= 0.05
    assert second.solve_seconds >= 0.02
    assert sum(result.setup_seconds + result.solve_seconds for result in (first, second, third)) <= elapsed
    assert krylith.solve(diffusion(), random_vectors(49)).setup_seconds > 0


@pytest.mark.parametrize("axes", [2, 3])
def test_rigid_body_modes_keep_every_distance(kind, axes):
    nodes = random_vectors(5, axes)
    modes = krylith.rigid_body_modes(kind.array(nodes))
    assert type(modes) is type(kind.array(nodes))
    motions = to_numpy(modes).reshape(5, axes, -1)
    stretches = np.einsum("ija,ijam->ijm", nodes - nodes[:, None], motions - motions[:, None])
    np.testing.assert_allclose(stretches, 0, atol=1e-13)
    assert np.linalg.matrix_rank(to_numpy(modes)) == modes.shape[1] == axes * (axes + 1) // 2


def test_rigid_body_modes_help_amg_with_elasticity():
    A = krylith.gallery("elasticity", 6)
    nodes = [(x, y, z) for z in range(1, 7) for y in range(7) for x in range(7)]
    b, amg = random_vectors(A.shape[0]), {"block_size": 3, "coarsening": "aggregation"}
    modes = {"amg.near_null_space": krylith.rigid_body_modes(nodes)}
    without = krylith.solve(A, b, preconditioner="amg", rtol=1e-8)
    assert krylith.solve(A, b, preconditioner="amg", amg=amg, rtol=1e-8, **modes).iterations < without.iterations
    with pytest.raises(ValueError, match=r"coordinates has shape \(3, 294\), but needs"):
        krylith.rigid_body_modes(np.transpose(nodes))


def test_the_plot_shows_the_history():
    result = krylith.solve(diffusion(), random_vectors(49))
    pytest.importorskip("matplotlib").use("agg")
    ax = result.plot()
    assert result.plot(ax) is ax
    assert ax.get_yscale() == "log"
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), result.history)
    with pytest.raises(ValueError, match="no history"):
        krylith.solve(diffusion(), random_vectors(49), history=False).plot()


def test_a_solve_that_does_not_converge_warns_at_the_callers_line():
    A, b = diffusion(), random_vectors(49)
    options = {"solver": "cg", "preconditioner": None, "max_iterations": 2}
    with pytest.warns(krylith.ConvergenceWarning, match="iteration limit") as caught:
        results = krylith.solve(A, b, **options), krylith.Solver(A, **options).solve(b)
    assert [warning.filename for warning in caught] == [__file__, __file__]
    assert [(result.converged, result.status) for result in results] == 2 * [(False, "iteration_limit")]


def test_the_guess_is_used_and_not_changed(kind):
    A, b = diffusion(), random_vectors(49)
    solver = krylith.Solver(kind.matrix(A), device=kind.solves_on, guess_history=0)
    x = solver.solve(kind.array(b)).x
    before = to_numpy(x).copy()
    assert solver.solve(kind.array(b), x).iterations == 0
    assert solver.solve(kind.array(2 * b), x).iterations > 0
    np.testing.assert_array_equal(to_numpy(x), before)


def test_the_callback_sees_progress_and_can_cancel():
    A, b = diffusion(), random_vectors(49)
    seen = []
    result = krylith.solve(A, b, callback=seen.append)
    assert [progress.iterations for progress in seen] == list(range(1, result.iterations + 1))
    assert [progress.relative_residual for progress in seen[:-1]] == list(result.history[1:-1])
    with pytest.warns(krylith.ConvergenceWarning, match="cancelled"):
        assert krylith.solve(A, b, callback=lambda progress: np.less(progress.iterations, 3)).iterations == 3
