"""The official MCP conformance suite. docs/http.md says why the other scenarios do not apply."""

import json
import re
import subprocess
from fnmatch import fnmatch

import pytest

from tests.support.home import Home
from tests.support.node_22 import ROOT, node_environment
from tests.support.proxy import free_port, proxy_to

pytestmark = pytest.mark.slow

CONFORMANCE = ROOT / ".venv/conformance/node_modules/.bin/conformance"
_LISTINGS = {"tools-list", "prompts-list", "resources-list"}
_HANDSHAKE = {"server-initialize", "ping", *_LISTINGS}
# The suite has nothing for the older revisions but server-session-lifecycle.
APPLY = {
    "2025-06-18": _HANDSHAKE,
    "2025-11-25": _HANDSHAKE | {"dns-rebinding-protection"},
    "2026-07-28": _LISTINGS
    | {
        "caching",
        "dns-rebinding-protection",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
        "server-stateless",
    },
}
# Checks of server-stateless that call tools which only the suite's own sample server has.
NEED_SAMPLE_TOOLS = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


@pytest.fixture(scope="module")
def run_suite():
    with Home() as home:
        env = node_environment(home.root, CONFORMANCE)
        home.configure(f"port = {free_port()}")
        found = home.json("token")

        def run(revision):
            """Each scenario's checks. One process for all is quicker than one for each."""
            folder = home.root / revision
            command = [CONFORMANCE, "server", "--url", f"{url}/mcp", "--suite", "all"]
            command += ["--spec-version", revision, "--output-dir", folder]
            done = subprocess.run(command, env=env, cwd=home.root, capture_output=True, timeout=600)
            assert b"SUMMARY" in done.stdout, done.stderr
            return {
                re.match(r"server-(.*)-\d{4}-\d\d-\d\dT", file.parent.name)[1]: json.loads(
                    file.read_bytes()
                )
                for file in folder.glob("*/checks.json")
            }

        with proxy_to(found["url"], token=found["token"]) as url:
            yield run


def excused_in_the_manual():
    table = (ROOT / "docs/http.md").read_text().partition("| Does not apply |")[2]
    return [name for row in table.splitlines()[2:] for name in _names(row.split("|")[1:2])]


def _names(cells):
    return re.findall("`(.*?)`", "".join(cells))


@pytest.mark.parametrize("revision", APPLY)
def test_every_scenario_passes_or_is_excused(run_suite, revision):
    results = run_suite(revision)
    for scenario in sorted(APPLY[revision]):
        checks = [each for each in results[scenario] if each["id"] not in NEED_SAMPLE_TOOLS]
        assert [each for each in checks if each["status"] in ("FAILURE", "WARNING")] == []
        assert any(each["status"] == "SUCCESS" for each in checks), scenario
    excused = excused_in_the_manual()
    others = results.keys() - APPLY[revision]
    assert [name for name in others if not any(fnmatch(name, each) for each in excused)] == []
    # Even a refusal must be well formed.
    on_the_wire = [c for checks in results.values() for c in checks if c["id"].startswith("wire-")]
    assert {each["status"] for each in on_the_wire} == {"SUCCESS"}
