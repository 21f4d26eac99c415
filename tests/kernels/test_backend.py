"""Which kernels a fresh process gets."""

import os
import subprocess
import sys

import pytest
from support.kernels import IS_BUILT


@pytest.mark.parametrize("setting", ["", "numpy"])
def test_the_backend_is_compiled_if_built_unless_numpy_is_asked_for(setting):
    script = "from truepos._kernels import *; print(BACKEND, roc_area.__module__)"
    environment = os.environ | {"TRUEPOS_KERNELS": setting}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    backend, module = ("compiled", "compiled") if IS_BUILT and not setting else ("numpy", "twins")
    assert output.split() == [backend, f"truepos._kernels.{module}"]
