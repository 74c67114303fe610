import shutil
import subprocess
from importlib.util import find_spec

import pytest
import samples
from projects import Project


def test_the_shipped_profile_gives_a_local_runs_results(finished, tmp_path):
    if not (find_spec("snakemake_executor_plugin_slurm") and shutil.which("scontrol")):
        pytest.skip("needs Slurm and the slurm extra")
    if subprocess.run(["scontrol", "ping"], capture_output=True, timeout=120).returncode:
        pytest.skip("needs a running Slurm")
    project = Project.create(tmp_path, shards=2)
    printed = project.run(
        *("--profile", samples.ROOT / "envs/slurm", "--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"),
    )
    assert printed.count("has been submitted with SLURM jobid") == 14
    assert "localrule ensemble" in printed
    assert project.results() == finished.results()
