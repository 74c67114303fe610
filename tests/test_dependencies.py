"""pyproject.toml names the dependencies; the lock and the conda environment follow it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from samples import ROOT

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {each.name: each for each in map(Requirement, _PROJECT["dependencies"])}
CONDA_NAMES = {"matplotlib-base": "matplotlib", "python-xxhash": "xxhash"}


def test_the_lock_pins_each_within_its_bounds():
    lines = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert DECLARED.keys() <= {pin.name for pin in pins}
    for pin in pins:
        if pin.name in DECLARED:
            assert str(pin.specifier).removeprefix("==") in DECLARED[pin.name].specifier, pin


def test_the_conda_environment_has_each_and_its_cap():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text("utf-8"))
    _python, _pip, *conda, pip = environment["dependencies"]
    listed = {CONDA_NAMES.get(r.name, r.name): r for r in map(Requirement, conda + pip["pip"])}
    assert listed.keys() == DECLARED.keys()
    for name, declared in DECLARED.items():
        if listed[name].specifier or "<" in str(declared.specifier):
            assert listed[name].specifier == declared.specifier, name


def test_each_library_that_is_imported_is_declared():
    imported = set()
    for path in [*ROOT.glob("src/**/*.py"), *ROOT.glob("crawler/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, "amscluster", "amscluster_crawler"}
    providers = packages_distributions()
    needed = {canonicalize_name(providers.get(name, [name])[0]) for name in imported}
    optional = _PROJECT["optional-dependencies"]
    extras = [Requirement(each).name for each in optional["embeddings"] + optional["names"]]
    assert needed - {*DECLARED, *extras} == set()
