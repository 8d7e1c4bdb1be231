import pytest
from systems import KINDS


@pytest.fixture(params=KINDS, ids=str)
def kind(request):
    return request.param.require()


@pytest.fixture(params=[kind for kind in KINDS if kind.device == "cuda"], ids=str)
def gpu_kind(request):
    return request.param.require()
