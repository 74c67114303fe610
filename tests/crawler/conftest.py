import pytest
from crawler.local_site import LocalSite, Project


@pytest.fixture
def new_site():
    sites = []

    def start(tls=None):
        sites.append(LocalSite(tls))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
