"""SciPy's own tests of spsolve, splu, factorized, lsqr and lsmr, with ours in their place."""

import importlib
import re

import pytest

import krylith

MODULES = ["_dsolve.tests.test_linsolve", "_isolve.tests.test_lsqr", "_isolve.tests.test_lsmr"]
SUITES = ["TestFactorized", "TestLinsolve", "TestSplu", "TestLSMR", "TestLSMRReturns"]
OF_OTHER_FUNCTIONS = "with_umfpack|bug_8278|sorted_indices|shape_compatibility|spilu|gssv|dlamch"
NEED_L_U_OR_PERMUTATIONS = "splu_perm|natural_permc|lu_refcount|lu_attr"


def scipys_tests():
    for name in MODULES:
        module = importlib.import_module(f"scipy.sparse.linalg.{name}")
        for owner in [module] if "lsqr" in name else [vars(module)[suite] for suite in SUITES if suite in vars(module)]:
            for test in vars(owner):
                if test.startswith("test") and not re.search(f"{OF_OTHER_FUNCTIONS}|{NEED_L_U_OR_PERMUTATIONS}", test):
                    yield pytest.param(module, owner, test, id=test)


@pytest.mark.parametrize(("module", "owner", "test"), list(scipys_tests()))
def test_scipys_own(monkeypatch, module, owner, test):
    for name in set(krylith.scipy.__all__) & set(vars(module)):
        monkeypatch.setattr(module, name, getattr(krylith.scipy, name))
    if owner is not module:
        owner = owner()
        owner.setup_method()
    getattr(owner, test)(*(("csc", "int64") if test == "test_twodiags" else ()))
