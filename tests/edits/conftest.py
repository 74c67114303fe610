import shutil

import pytest
from commands import amscluster
from edited_news import IS_LATER, NEWS, save


@pytest.fixture(scope="session")
def fits(tmp_path_factory):
    """Gives a run of the earlier news in so many topics, which is fitted once."""
    folder = tmp_path_factory.mktemp("fits")
    first = save(NEWS[~IS_LATER], folder / "first.csv")

    def fitted(count):
        if not (out := folder / str(count)).exists():
            amscluster("cluster", first, "--out", out, "--n-clusters", count)
        return out

    return fitted


@pytest.fixture
def out(fits, tmp_path):
    """A run with a topic for each of the five subjects."""
    return shutil.copytree(fits(5), tmp_path / "out")


@pytest.fixture
def coarse(fits, tmp_path):
    """A run of two topics."""
    return shutil.copytree(fits(2), tmp_path / "coarse")


@pytest.fixture
def later(tmp_path):
    return save(NEWS[IS_LATER], tmp_path / "later.csv")
