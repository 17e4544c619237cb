"""No key is within reach while a dependency installs or runs."""

import json
import os
import re
import subprocess
import sys

import pytest
import yaml

from release import ROOT

# What a job with a secret may do. None of it fetches or runs a dependency.
_ACTIONS = re.compile(r"actions/(checkout|setup-python|download-artifact|upload-artifact)@")
_DISTRIBUTION = re.compile(r"sudo apt-get update -qq && sudo apt-get install [\w -]+")
_COMMANDS = re.compile(
    r"packaging/build (apple|repositories)|\.\./packaging/list|\.github/scripts/apple-keychain"
    r"|(sha256sum|mv|cp|rm|tar -czf|export|trap 'rm|git (add|config|diff|push)) ?.*"
    r"|\(umask 077 && printenv .*"
)


def jobs():
    for file in sorted(ROOT.glob(".github/workflows/*.yml")):
        workflow = yaml.safe_load(file.read_text())
        assert "secrets" not in json.dumps(workflow.get("env"))
        for name, job in workflow["jobs"].items():
            # A job that calls another workflow has no machine.
            if "steps" in job:
                yield f"{file.stem}.{name}", job


def has_secret(part):
    # Asking whether one is set gives nothing away.
    return "secrets" in re.sub(r"secrets\.\w+ != ''", "", json.dumps(part))


def exposures(job):
    has_key = has_secret({name: value for name, value in job.items() if name != "steps"})
    for step in job["steps"]:
        has_key = has_key or has_secret(step)
        if "uses" in step and not _ACTIONS.match(step["uses"]):
            yield step["uses"]
        for line in step.get("run", "").strip().splitlines():
            is_early = not has_key and _DISTRIBUTION.fullmatch(line)
            if not (is_early or _COMMANDS.fullmatch(line)):
                yield line


def test_a_job_with_a_secret_runs_no_dependency():
    found = {name: list(exposures(job)) for name, job in jobs() if has_secret(job)}
    assert found == {"build.apple": [], "build.gather": [], "release.tap": []}


@pytest.mark.parametrize("command", ["packaging/build", "pip install .", "python -m scripts.smoke"])
def test_a_dependency_would_be_noticed_before_or_after_the_key(command):
    key = {"env": {"KEY": "${{ secrets.KEY }}"}, "run": "packaging/build apple"}
    assert list(exposures({"steps": [{"run": command}, key, {"run": command}]})) == [command] * 2


@pytest.mark.parametrize("name", ["CHATMEM_SIGNING_KEY", "CHATMEM_APPLE_NOTARY_PROFILE"])
def test_building_refuses_to_start_with_a_key(name):
    env = {"PATH": os.defpath, name: "SECRET"}
    done = subprocess.run([ROOT / "packaging/build"], env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{name} is set")
    assert "SECRET" not in done.stderr


@pytest.mark.parametrize("module", ["bundling.__main__", "listings.writing"])
def test_what_runs_beside_a_key_needs_only_the_standard_library(module):
    command = [sys.executable, "-S", "-c", f"import {module}"]
    assert subprocess.run(command, cwd=ROOT / "packaging").returncode == 0
