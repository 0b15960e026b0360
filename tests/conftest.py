import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# OpenBLAS's idle threads spin, which starves the tests that run beside them.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    """The folder of public files beside the project. Tests that use it skip without it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def default_transformer():
    """Downloads the model. Where that fails a test skips, unless KERNELVIZ_REQUIRE_MODEL is set."""
    from kernelviz.errors import KernelvizError
    from kernelviz.methods import transformer

    try:
        transformer.download()
    except KernelvizError as error:
        if os.environ.get("KERNELVIZ_REQUIRE_MODEL"):
            raise
        pytest.skip(str(error))
