import json

import pytest

from chatmem.notes.notion.account import load_account, page_id
from chatmem.records.errors import InvalidInput
from chatmem.records.notes import Trigger

ID = "0a1b2c3d-0000-4000-8000-00000000abcd"
HEX, OTHER = ID.replace("-", ""), "f" * 32


@pytest.mark.parametrize(
    "given",
    [
        ID.upper(),
        f" {HEX}\n",
        f"https://www.notion.so/acme/Cafe-{HEX}#{OTHER}",
        f"https://app.notion.com/p/Notes-{HEX}?source=copy_link",
        f"acme.notion.site/Notes-{HEX}/",
        f"https://www.notion.so/{HEX}?v={OTHER}",
        f"https://www.notion.so/{OTHER}?v={OTHER}&p={HEX}",
    ],
)
def test_every_kind_of_link_gives_the_page(given):
    assert page_id(given) == ID


def test_a_link_with_no_id_is_refused():
    with pytest.raises(InvalidInput, match="Copy link"):
        page_id("https://acme.notion.site/our-notes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_of_version_0_3_loads(tmp_path, encoding):
    auto = {"enabled": False, "idle_minutes": 0, "message_threshold": 0, "min_messages": 0}
    saved = {"integration_token": "secret_x", "parent_page_id": ID, "auto_synthesize": auto}
    (file := tmp_path / "notion.json").write_text(json.dumps(saved), encoding)
    account = load_account(file)
    assert account.auto_synthesize == Trigger(True, 10, 20, 4)
    assert "secret_x" not in repr(account)


def test_a_damaged_file_is_named_without_its_token(tmp_path):
    (file := tmp_path / "notion.json").write_text('{"integration_token": "secret_x\\n y"}')
    with pytest.raises(InvalidInput, match="notion connect") as raised:
        load_account(file)
    assert "secret_x" not in str(raised.value)
