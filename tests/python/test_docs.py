import re
from pathlib import Path

import numpy as np


def test_the_readmes_program():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], names)
    assert (names["result"].converged, names["info"]) == (True, 0)
    np.testing.assert_allclose(names["x"], names["result"].x, rtol=1e-5)
