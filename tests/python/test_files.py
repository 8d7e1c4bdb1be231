from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

import krylith

S = np.array([[4.0, 1, 0], [1, 3, 1], [0, 1, 2]])
B = np.array([6.0, 10, 8])


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.complex128, np.int16])
def test_a_matlab_workspace_gives_its_system(tmp_path, compressed, dtype):
    path = tmp_path / "saved.mat"
    system = {"A": scipy.sparse.csc_array(S.astype(dtype)), "b": B.astype(dtype), "title": "S", "aux": {"c": S}}
    for variables in (system, {"Problem": system}, {"K": S.astype(dtype), "f": B, "n": 3, "cube": np.ones((2, 2, 2))}):
        scipy.io.savemat(path, variables, do_compression=compressed)
        A, b = krylith.read_system(path)
        assert (A.toarray() == S).all()
        assert (b == B).all()
        assert (krylith.read_dense(path) == B).all()


def test_a_variable_must_be_named_if_several_could_be_meant(tmp_path):
    path = tmp_path / "saved.mat"
    scipy.io.savemat(path, {"K": S, "M": 2 * S, "load": B})
    with pytest.raises(OSError, match=r'"K" \(3 x 3\).*--variable'):
        krylith.read_matrix(path)
    A, b = krylith.read_system(path, variable="M", rhs_variable="load")
    assert (A @ np.array([0.5, 1, 1.5]) == b).all()
    assert (krylith.read_dense(path, variable="K") == S).all()
    with pytest.raises(ValueError, match="not an option"):
        krylith.read_matrix(path, name="K")


def test_a_flipped_bit_in_a_compressed_variable_is_found(tmp_path):
    path = tmp_path / "saved.mat"
    scipy.io.savemat(path, {"A": np.random.default_rng(0).random((30, 30))}, do_compression=True)
    with pytest.raises(OSError, match="max-decompressed-bytes"):
        krylith.read_matrix(path, max_decompressed_bytes=7100)
    damaged = bytearray(path.read_bytes())
    damaged[2000] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(OSError, match="damaged"):
        krylith.read_matrix(path)


@pytest.mark.parametrize("name", ["testsparse_7.4_GLNX86", "testsparsecomplex_6.1_SOL2", "testmatrix_6.5.1_GLNX86"])
def test_files_that_matlab_saved(name):
    path = Path(scipy.io.matlab.__file__).parent / "tests" / "data" / f"{name}.mat"
    expected = scipy.sparse.csr_array(scipy.io.loadmat(path, spmatrix=False)[name.split("_")[0]])
    assert (krylith.read_matrix(path) != expected).nnz == 0


def test_a_file_of_version_7_3_that_matlab_saved():
    path = Path(scipy.io.matlab.__file__).parent / "tests" / "data" / "testhdf5_7.4_GLNX86.mat"
    np.testing.assert_allclose(krylith.read_dense(path), np.arange(9) * np.pi / 4)
