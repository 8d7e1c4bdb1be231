"""Sharing a process with the libraries that PyTorch 2.4 to 2.6 bring, for which these are small stand-ins."""

import subprocess
import sys
import textwrap

# It has nothing of OpenMP 5.0. In a forked child the real one waits for ever, where this one aborts.
OLD_OPENMP = """
#include <stdlib.h>
#include <unistd.h>
int owner;
int omp_get_max_threads(void) { return 2; }
int omp_get_num_procs(void) { return 2; }
int omp_get_num_threads(void) { return 1; }
int omp_get_thread_num(void) { return 0; }
void GOMP_parallel(void (*work)(void*), void* data, unsigned threads, unsigned flags) {
  if (owner != 0 && owner != getpid()) abort();
  owner = getpid();
  work(data);
}
"""
OLD_OPENMP_VERSIONS = "OMP_1.0 { omp_*; owner; }; GOMP_4.0 { GOMP_*; };"

SOLVE = """
import krylith, numpy as np
A, b = krylith.gallery("diffusion5", 150), np.ones(150**2)
print(krylith.solve(A, b, threads=2).status, flush=True)
"""


def library(folder, name, source, versions):
    (folder / "source.c").write_text(source)
    (folder / "versions").write_text(versions)
    flags = ["-shared", "-fPIC", f"-Wl,-soname,{name},--version-script,versions"]
    subprocess.run(["cc", *flags, "source.c", "-o", name], cwd=folder, check=True)
    return str(folder / name)


def output_of(*parts):
    code = "".join(map(textwrap.dedent, parts))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_it_solves_and_forks_after_older_libraries_are_loaded(tmp_path):
    openmp = library(tmp_path, "libgomp.so.1", OLD_OPENMP, OLD_OPENMP_VERSIONS)
    cusparse = library(tmp_path, "libcusparse.so.12", "void cusparseCreate(void) {}", "libcusparse.so.12 { *; };")
    before = f"""
        import ctypes, os
        openmp, cusparse = (ctypes.CDLL(path, os.RTLD_GLOBAL) for path in {(openmp, cusparse)})
    """
    after = """
        assert ctypes.c_int.in_dll(openmp, "owner").value == os.getpid()
        if os.fork() == 0:
            print(krylith.solve(A, b, threads=2).status, flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(before, SOLVE, after) == ["converged", "converged"]


def test_it_loads_no_library_that_would_replace_a_later_import():
    after = """
        device = "cuda" if krylith.gpu_count() > 0 else "cpu"
        krylith.solve(np.array([[1.0, -1], [-1, 1]]), np.array([1.0, -1]), device=device, null_space="constant")
        print(open("/proc/self/maps").read())
    """
    loaded = {word.rpartition("/")[2].partition(".")[0] for word in output_of(SOLVE, after)}
    assert "libkrylith" in loaded
    assert not loaded & {"libcusparse", "libcublas", "libcublasLt", "libnvJitLink"}
