import inspect
import re
from functools import partial

import pytest
import samples
from sklearn.datasets import load_iris

import amscluster
from amscluster.cluster.k_choice import KChoice
from amscluster.cluster.swarm import SwarmSettings

PUBLIC = [*map(partial(getattr, amscluster), amscluster.__all__), KChoice, SwarmSettings]
CONVENTIONAL = {"self", "X", "y"}


def quoted(documented):
    return set(re.findall(r"`(\w+)`", inspect.getdoc(documented) or ""))


@pytest.mark.parametrize("public", [each for each in PUBLIC if each is not amscluster.InputError])
def test_every_parameter_is_in_its_docstring(public):
    methods = [
        method
        for name, method in inspect.getmembers(public, inspect.isroutine)
        if not name.startswith("_") and method.__module__.startswith("amscluster")
    ]
    for each in (public, *methods):
        assert not inspect.signature(each).parameters.keys() - quoted(each) - CONVENTIONAL, each


@pytest.mark.parametrize("kind", [each for each in PUBLIC if hasattr(each, "fit")])
def test_every_fitted_attribute_is_in_its_docstring(kind):
    data = [samples.texts()] if kind is amscluster.TextClusterer else load_iris(return_X_y=True)
    fitted = {name for name in vars(kind().fit(*data)) if name.endswith("_")}
    assert fitted
    assert not fitted - quoted(kind)
