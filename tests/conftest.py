import os
from pathlib import Path

import pytest

from amscluster.util.parallel import thread_count


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for Snakemake or a server."""
    return thread_count() + 1


@pytest.fixture(scope="session")
def real_data():
    """The folder of public corpora, pages and tables that docs/methods/results.md lists."""
    folder = os.environ.get("AMSCLUSTER_DATA")
    if not folder:
        pytest.skip("set AMSCLUSTER_DATA to run tests on real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _in_english():
    """Whatever the system's language is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANGUAGE", "en")
        yield
