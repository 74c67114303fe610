import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of public corpora, pages and tables; docs/results.md lists what it holds."""
    folder = os.environ.get("AMSCLUSTER_DATA")
    if not folder:
        pytest.skip("set AMSCLUSTER_DATA to run tests on real data")
    return Path(folder).resolve()
