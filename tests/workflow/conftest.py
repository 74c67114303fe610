import pytest
from filelock import FileLock
from projects import Project


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A finished small run, made once for all workers. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            Project.create(folder).run()
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "项目 folder")
