"""schemathesis against a real daemon. FUZZ_EXAMPLES and FUZZ_SEED make a longer or another run."""

import itertools
import os
from functools import partial
from types import SimpleNamespace

import httpx
import pytest
import schemathesis
from schemathesis.engine import Status, events, from_schema

from chatmem.records.ids import as_uuid
from tests.support import SAMPLES
from tests.support.home import Home
from tests.support.notes import study
from tests.support.proxy import free_port
from tests.support.relay import OPENING

pytestmark = pytest.mark.slow

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
SETTINGS = {
    "seed": int(os.environ.get("FUZZ_SEED", "1")),
    "request-timeout": 120,
    "suppress-health-check": ["all"],
    "checks": {"enabled": False, **{name: {"enabled": True} for name in CHECKS}},
    "generation": {
        "mode": "all",
        "max-examples": int(os.environ.get("FUZZ_EXAMPLES", "10")),
        "database": "none",
        "with-security-parameters": False,
    },
    # By default it also tries methods that are in no document.
    "phases": {"coverage": {"unexpected-methods": []}, "stateful": {"enabled": False}},
}


def refill(http, archive, pages):
    """Bring back what was forgotten, with the facts that notes need."""
    http.post("/v1/import?unforget=true", content=archive).raise_for_status()
    for page in pages:
        fact = {"category": "concept", "text": "A fact."}
        facts = [fact | {"message_id": message["id"]} for message in page["messages"]]
        given = {"conversation_id": page["conversation"]["id"], "facts": facts}
        http.post("/v1/notes/facts", json=given).raise_for_status()


@pytest.fixture(scope="module")
def daemon():
    with Home() as home:
        home.configure(f"port = {free_port()}")
        found = home.json("token")
        headers = {"Authorization": f"Bearer {found['token']}"}
        with httpx.Client(
            base_url=found["url"], headers=headers, trust_env=False, timeout=120
        ) as http:
            home.run("import", SAMPLES / "claude-code", SAMPLES / "chatgpt", expect=None)
            listed = http.get("/v1/conversations", params={"limit": 3}).json()["conversations"]
            pages = [http.get(f"/v1/conversations/{each['id']}").json() for each in listed]
            archive = http.get("/v1/export").content
            refill(http, archive, pages)
            yield SimpleNamespace(http=http, headers=headers, archive=archive, pages=pages)


@pytest.fixture
def document(daemon, monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.chdir(tmp_path)  # For whatever schemathesis caches.
    target = {"base-url": str(daemon.http.base_url), "headers": daemon.headers}
    config = schemathesis.Config.from_dict(SETTINGS | target)
    return schemathesis.openapi.from_dict(daemon.http.get("/openapi.json").json(), config=config)


def with_real_ids(value, page, name=""):
    """Made-up ids find nothing, so alone they would leave the answers of success unchecked."""
    if name == "summary" and isinstance(value, dict) and len(value) % 2 == 0:
        return study([message["id"] for message in page["messages"]])
    if isinstance(value, dict):
        return {key: with_real_ids(each, page, key) for key, each in value.items()}
    if isinstance(value, list):
        return [with_real_ids(each, page, name) for each in value]
    if not as_uuid(value):
        return value
    return (page["conversation"] if name.startswith("conversation") else page["messages"][0])["id"]


def run_schemathesis(document):
    """The faults that it found, and the names of the checks that it made."""
    # Not through its pytest plugin, which under pytest 9.2 gives all operations one node id:
    # xdist would run only the first.
    faults, checked = [], set()
    for event in from_schema(document).execute():
        assert not isinstance(event, events.FatalError), event.exception
        if isinstance(event, events.NonFatalError):
            faults.append(f"{event.label}: {event.value!r}")
        elif isinstance(event, events.ScenarioFinished):
            for check in itertools.chain(*event.recorder.checks.values()):
                checked.add(check.name)
                if check.status is Status.FAILURE:
                    found = check.failure_info
                    faults.append(f"{found.failure}\n{found.code_sample[:2000]}")
    return faults, checked


def test_every_answer_is_in_the_document(daemon, document, request):
    # Every other request keeps the ids that were made up for it.
    pages = itertools.cycle([each for page in daemon.pages for each in (page, None)])
    succeeded = set()

    @schemathesis.hook
    def before_call(context, case, kwargs):
        if page := next(pages):
            for part in ("path_parameters", "query", "body"):
                setattr(case, part, with_real_ids(getattr(case, part), page))
            if case.path == "/v1/import":
                case.body = daemon.archive

    @schemathesis.hook
    def after_call(context, case, response):
        if response.status_code == 200:
            succeeded.add(case.operation.label)
            if case.path == "/v1/forget" and response.json()["messages"]:
                refill(daemon.http, daemon.archive, daemon.pages)

    for hook in (before_call, after_call):
        request.addfinalizer(partial(schemathesis.hooks.unregister, hook))
    faults, checked = run_schemathesis(document)
    assert not faults, "\n\n".join(faults)
    assert checked == set(CHECKS)
    labels = {each.ok().label for each in document.get_all_operations()}
    # No Notion account is connected.
    assert labels - succeeded == {"POST /v1/notes/notion"}


def test_a_url_too_long_for_the_http_parser_has_a_documented_answer(daemon, document):
    # Each of these is within its own limit.
    query = dict.fromkeys(["project", "client_id", "model"], "🙂" * 4096)
    case = document["/v1/export"]["GET"].Case(query=query)
    response = case.call(headers=daemon.headers)
    assert response.status_code == 400
    case.validate_response(response)


def test_a_key_reused_for_another_text_is_refused(daemon):
    first, repeat, other = (
        daemon.http.post(
            "/v1/messages",
            json={"role": "user", "content": text, **OPENING},
            headers={"Idempotency-Key": "used twice"},
        )
        for text in ("One.", "One.", "Two.")
    )
    assert repeat.json()["message_id"] == first.json()["message_id"]
    assert (other.status_code, "another text" in other.json()["error"]) == (400, True)
