"""The real ingest under wrangler, on a local D1, with the real client and with raw requests."""

import itertools
import json
import logging
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time
import tomllib
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pytest

from chatmem import __version__
from chatmem.host.paths import Paths
from chatmem.telemetry import delivery
from chatmem.telemetry.consent import install_id, save_consent
from chatmem.telemetry.reporter import Reporter
from tests.support.home import wait_until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent.parent
WORKER = ROOT / "telemetry-worker"
WRANGLER = WORKER / "node_modules/wrangler/bin/wrangler.js"
CONFIG = (WORKER / "wrangler.toml").read_text()
LIMITS = {each["name"]: each["simple"]["limit"] for each in tomllib.loads(CONFIG)["ratelimits"]}
SCALE = 30  # The limits are divided by this, so that a test reaches them quickly.
OFFLINE = {
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    "WRANGLER_HIDE_BANNER": "true",  # Printing it looks for a newer version.
    "WRANGLER_NO_SKILLS_UPDATE_PROMPTS": "true",
    "WRANGLER_SEND_ERROR_REPORTS": "false",
    "WRANGLER_SEND_METRICS": "false",
    "X_LOCAL_EXPLORER": "false",
    "X_LOCAL_OBSERVABILITY": "false",
}
WINDOW = {"window_start": "2026-01-02T03:00:00Z", "window_end": "2026-01-02T03:05:00Z"}
# From the range kept for documentation. They only ever go in a header.
CALLERS = (f"2001:db8:{number:x}::1" for number in itertools.count(1))


class Ingest:
    def __init__(self, http, state):
        self.http, self.state, self.url = http, state, str(http.base_url)
        [self._database] = state.glob("**/d1/*/" + "[0-9a-f]" * 8 + "*.sqlite")

    def post(self, payload=None, caller=None, **request):
        headers = {"CF-Connecting-IP": caller or next(CALLERS)}
        return self.http.post("/v1/ping", json=payload, headers=headers, **request)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self._database, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(statement, values)]

    def rows(self, install, table="pings"):
        return self.sql(f"SELECT * FROM {table} WHERE install_id = ? ORDER BY 1", install)


def node_for_wrangler():
    for node in filter(None, map(shutil.which, (ROOT / ".venv/node22/bin/node", "node"))):
        major = subprocess.check_output([node, "--version"], text=True)[1:].partition(".")[0]
        if int(major) >= 22 and WRANGLER.is_file():
            return node
    reason = "needs Node 22 and telemetry-worker's npm packages: run .ci/telemetry-worker"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@pytest.fixture(scope="module")
def ingest(tmp_path_factory):
    wrangler, scratch = [node_for_wrangler(), WRANGLER], tmp_path_factory.mktemp("worker")
    scaled = re.sub(r"(?<=limit = )\d+", lambda found: str(int(found[0]) // SCALE), CONFIG)
    (scratch / "wrangler.toml").write_text(scaled)
    for name in ("src", "migrations", "node_modules"):
        (scratch / name).symlink_to(WORKER / name)
    env = OFFLINE | {"HOME": str(scratch), "TMPDIR": str(scratch), "PATH": os.defpath}
    options = {"cwd": scratch, "env": env, "stdin": subprocess.DEVNULL}
    migrate = ["d1", "migrations", "apply", "DB", "--local"]
    subprocess.run([*wrangler, *migrate], check=True, timeout=120, **options)
    serve = ["dev", "--local", "--ip=127.0.0.1", "--port=0", "--inspector-port=0"]
    with (log := scratch / "log").open("w") as output:
        process = subprocess.Popen(
            [*wrangler, *serve], stdout=output, stderr=output, start_new_session=True, **options
        )

    def ready():
        assert process.poll() is None, log.read_text()
        return re.search(r"Ready on (http://127\.0\.0\.1:\d+)", log.read_text())

    try:
        wait_until(ready)
        with httpx.Client(base_url=ready()[1], timeout=30, trust_env=False) as http:
            http.options("/v1/ping")  # The first answer is slow, and the client waits only 5 s.
            yield Ingest(http, scratch / ".wrangler/state")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def install():
    return str(uuid4())


@pytest.fixture
def client(ingest, tmp_path, monkeypatch):
    monkeypatch.setenv("CHATMEM_TELEMETRY_URL", ingest.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DO_NOT_TRACK", raising=False)
    paths = Paths(str(tmp_path), str(tmp_path))
    save_consent(paths, enabled=True, crash_reports=True)
    pending = Path(paths.pending_telemetry)
    return SimpleNamespace(reporter=Reporter(paths), id=install_id(paths), pending=pending)


def send_a_search(client):
    client.reporter.count("search", 0.01, None, False)
    client.reporter.send()


def within_one_period(attempt):
    """The local limiter starts afresh on the minute, so an attempt that spans one is made again."""
    minute, result = time.time() // 60, attempt()
    return result if time.time() // 60 == minute else attempt()


def test_the_clients_window_becomes_a_row(ingest, client):
    capture = SimpleNamespace(model="claude-opus-4", client_id="my own client")
    client.reporter.count("capture", 0.25, capture, False)
    for seconds in (0.01, 0.02, 0.04):
        client.reporter.count("search", seconds, None, False)
    client.reporter.count("get", 1, None, True)
    with pytest.raises(AttributeError) as raised:
        delivery.queued(None)
    client.reporter.emit(logging.makeLogRecord({"exc_info": (raised.type, raised.value, None)}))
    client.reporter.send()

    [row] = ingest.rows(client.id)
    assert row["version"] == __version__
    assert [row[name] for name in ("captures", "searches", "gets", "errors")] == [1, 3, 0, 1]
    assert (row["models"], row["clients"]) == ('{"claude-opus":1}', '{"other":1}')
    measures = ("p50", "p95", "p99", "count")
    assert [row[f"latency_search_{name}"] for name in measures] == [20, 40, 40, 3]
    assert (row["latency_capture_p50"], row["latency_get_p50"]) == (250, None)
    [crash] = json.loads(row["crashes"])
    assert crash["type"] == "AttributeError"
    assert re.fullmatch(r"telemetry/delivery\.py:\d+ queued", *crash["frames"])
    assert delivery.queued(client.pending) == []


def test_payloads_of_version_0_3_and_minimal_ones_are_stored(ingest, install):
    old = {
        "version": "0.3.0",
        "window_start": "2026-01-02T03:00:00.123456789+05:30",
        "window_end": "2026-01-02T03:05:00Z",
        "events": {"captures": 2, "models": {"Bob's 模型": 2}, "clients": None},
        "latency": None,
    }
    for fields in (old, {}, {"events": None, "not_known_yet": 1}):
        answer = ingest.post({"install_id": install} | fields)
        assert (answer.status_code, answer.text) == (200, "ok")
    stored = [(row["captures"], row["models"], row["clients"]) for row in ingest.rows(install)]
    assert stored == [(2, '{"Bob\'s 模型":2}', "{}"), (0, "{}", "{}"), (0, "{}", "{}")]


def test_a_repeated_window_is_accepted_and_stored_once(ingest, install):
    later = WINDOW | {"window_end": "2026-01-02T03:06:00Z"}
    sent = [(install, WINDOW), (install, WINDOW), (install, later), (f"{install}-2", WINDOW)]
    for gets, (sender, window) in enumerate(sent):
        assert ingest.post({"install_id": sender, "events": {"gets": gets}} | window).text == "ok"
    assert [row["gets"] for row in ingest.rows(install)] == [0, 2]
    assert len(ingest.rows(f"{install}-2")) == 1


def test_other_methods_and_paths(ingest):
    preflight, get = ingest.http.options("/v1/ping"), ingest.http.get("/v1/ping")
    assert (preflight.status_code, preflight.headers["Access-Control-Allow-Origin"]) == (204, "*")
    assert (get.status_code, get.headers["Allow"]) == (405, "POST, OPTIONS")
    assert ingest.http.post("/v2/ping").status_code == 404


def test_doctor_finds_it_reachable(client):
    assert delivery.is_reachable(client.reporter.url)


@pytest.mark.parametrize("body", [b"", b"{", b"null", b"[]", b"{}", b'{"install_id": "\xff"}'])
def test_a_body_that_is_no_payload_is_refused(ingest, body):
    assert ingest.post(content=body).status_code == 400


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        *(({"install_id": given}, "install_id") for given in ("", "x" * 129, 7, None)),
        ({"version": 3}, "version"),
        ({"window_start": "yesterday"}, "window_start"),
        ({"events": []}, "events"),
        *(({"events": {"gets": given}}, "events.gets") for given in ("1", -1, 1.5, True, 2**32)),
        ({"events": {"models": {"gpt": "1"}}}, "events.models.gpt"),
        ({"latency": {"get": {"p50": "fast"}}}, "latency.get.p50"),
        ({"crashes": [{"type": "KeyError", "frames": [1]}]}, "crashes.0.frames.0"),
    ],
)
def test_a_wrong_field_is_refused_by_name(ingest, install, fields, fault):
    answer = ingest.post({"install_id": install} | fields)
    assert (answer.status_code, answer.text.partition(":")[0]) == (400, fault)
    assert ingest.rows(install) == []


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "status", "rows"), [(32768, 200, 1), (32769, 413, 0)])
def test_the_body_may_be_32_kib(ingest, install, chunked, size, status, rows):
    longest_id = install.ljust(128, "x")
    body = json.dumps({"install_id": longest_id}).encode().ljust(size)
    answer = ingest.post(content=iter([body[:20000], body[20000:]]) if chunked else body)
    assert (answer.status_code, len(ingest.rows(longest_id))) == (status, rows)


def test_the_client_keeps_a_window_until_storage_works_again(ingest, client):
    ingest.sql("ALTER TABLE pings RENAME TO away")
    try:
        assert ingest.post({"install_id": client.id}).status_code == 500
        send_a_search(client)
    finally:
        ingest.sql("ALTER TABLE away RENAME TO pings")
    assert len(delivery.queued(client.pending)) == 1
    client.reporter.send()
    assert (len(ingest.rows(client.id)), delivery.queued(client.pending)) == (1, [])


def test_an_install_is_limited_and_the_client_keeps_its_window(ingest, client):
    limit = LIMITS["PER_INSTALL"] // SCALE

    def exhaust():
        sender = str(uuid4())
        answers = [ingest.post({"install_id": sender}) for _ in range(limit + 1)]
        shutil.rmtree(client.pending, ignore_errors=True)
        delivery.queue(client.pending, {"install_id": sender})
        client.reporter.send()
        return sender, answers

    sender, answers = within_one_period(exhaust)
    assert [answer.status_code for answer in answers] == [200] * limit + [429]
    assert answers[-1].headers["Retry-After"] == "60"
    assert (len(ingest.rows(sender)), len(delivery.queued(client.pending))) == (limit, 1)
    assert ingest.post({"install_id": client.id}).status_code == 200


def test_a_caller_is_limited_across_its_network_and_for_invalid_payloads(ingest, install):
    limit = LIMITS["PER_CALLER"] // SCALE

    def exhaust():
        network = next(CALLERS).removesuffix("::1")
        answers = [ingest.post({}, f"{network}::{number + 1:x}") for number in range(limit)]
        return [*answers, ingest.post({"install_id": str(uuid4())}, f"{network}:0:a:b:c:d")]

    answers = within_one_period(exhaust)
    assert [answer.status_code for answer in answers] == [400] * limit + [429]
    assert answers[-1].headers["Retry-After"] == "60"
    assert ingest.post({"install_id": install}).status_code == 200


def test_no_address_is_stored(ingest, install):
    assert ingest.post({"install_id": install}, "203.0.113.77").status_code == 200
    stored = b"".join(file.read_bytes() for file in ingest.state.rglob("*.sqlite*"))
    assert install.encode() in stored
    assert b"203.0.113.77" not in stored
    assert re.fullmatch("[A-Z]{2}", ingest.rows(install)[0]["ip_country"])


def test_the_summary_totals_an_installs_last_30_days(ingest, install):
    for days in (31, 29, 1):
        events = {"captures": days, "searches": 2, "gets": 3, "errors": 4}
        ingest.post({"install_id": install, "events": events})
        ingest.sql(
            "UPDATE pings SET received_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', ?) "
            "WHERE id = (SELECT max(id) FROM pings)",
            f"-{days} days",
        )
    _, first, last = sorted(row["received_at"] for row in ingest.rows(install))
    totals = {"pings": 2, "captures": 30, "searches": 4, "gets": 6, "errors": 8}
    seen = {"install_id": install, "first_seen": first, "last_seen": last}
    assert ingest.rows(install, "install_summary") == [seen | totals]


def test_the_shipped_limits_leave_room_for_a_days_queue():
    assert LIMITS["PER_CALLER"] > LIMITS["PER_INSTALL"] >= 2 * 288
