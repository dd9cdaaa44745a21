import os
import subprocess
import sys

import pytest

KERNEL = "from antsift._utils.compiling import kernel\n{}\n@kernel\ndef value():\n    return {}\n"


@pytest.mark.slow
def test_a_change_to_a_kernel_reaches_the_cached_callers_in_other_files(tmp_path):
    (tmp_path / "middle.py").write_text(KERNEL.format("import inner", "inner.value()"))
    (tmp_path / "outer.py").write_text(KERNEL.format("from middle import value as v", "v()"))
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    for number in ("1", "22"):
        (tmp_path / "inner.py").write_text(KERNEL.format("", number))
        command = [sys.executable, "-c", "import outer; print(outer.value())"]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths})
        assert printed.decode().strip() == number
