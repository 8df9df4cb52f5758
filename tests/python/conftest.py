import pytest
from hypothesis import HealthCheck, settings

import totum

pytest.register_assert_rewrite("columns", "parquet_files", "states", "surfaces")

# The same few examples on every run. `--hypothesis-profile=thorough` looks for new ones.
settings.register_profile(
    "quick",
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=300, derandomize=False
)
settings.load_profile("quick")


@pytest.fixture(params=["sql", "block", "frame"])
def surface(request):
    return request.param


@pytest.fixture
def inside_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved(tmp_path):
    """Gives the frame of a file with these bytes."""

    def save(content):
        (tmp_path / "data").unlink(missing_ok=True)
        (tmp_path / "data").write_bytes(content)
        return totum.read(tmp_path / "data")

    return save
