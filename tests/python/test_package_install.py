"""pip install into a clean environment, used from outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

SCRIPT = """
import importlib.metadata, pathlib, sys, totum
package = pathlib.Path(totum.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert {"py.typed", "_core.pyi", "_core.abi3.so"} <= {file.name for file in package.iterdir()}
assert importlib.metadata.version("totum") == totum.__version__
assert importlib.metadata.requires("totum") == [
    'dask[distributed]>=2025.1; extra == "dask"',
    'pyarrow>=15; extra == "dask"',
    'datafusion>=55; extra == "datafusion"',
]
print(totum.query("SELECT sum(price) AS total FROM t", {"t": "prices.csv"}).collect().to_pylist())
"""


def test_pip_installs_the_package_and_the_command(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    programs = tmp_path / "environment" / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "python", "-m", "pip", "install", ROOT)
    (tmp_path / "prices.csv").write_text("price\n0.10\n0.20\n")

    assert run(programs / "python", "-c", SCRIPT) == "[{'total': Decimal('0.30')}]\n"
    query = "SELECT sum(price) FROM 'prices.csv'"
    assert run(programs / "totum", "query", query) == "sum_price\n0.30\n"
