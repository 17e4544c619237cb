import unicodedata

import pytest
from nacl.pwhash import argon2id

from chatmem.records.errors import InvalidInput, Unavailable
from chatmem.sync import names, setup
from chatmem.sync.link import Place, standard_url
from tests.support.machines import files_in

PASSPHRASE = "crème brûlée for two"


@pytest.fixture
def place(tmp_path, monkeypatch):
    # The real cost is paid in tests/cli.
    monkeypatch.setattr(argon2id, "MEMLIMIT_MODERATE", argon2id.MEMLIMIT_MIN)
    return Place(url=str(tmp_path / "vault"))


def opened(place, secret, wanted=None):
    return setup.unlock(place, setup.find(place, wanted), secret)


def test_either_secret_opens_it_however_it_is_typed(place):
    link, code = setup.create(place, PASSPHRASE)
    misread = code.lower().replace("-", " ").replace("o", "0").replace("i", "1")
    for secret in (unicodedata.normalize("NFD", PASSPHRASE), code, misread):
        assert opened(place, secret) == link
    with pytest.raises(InvalidInput, match="not the passphrase"):
        opened(place, PASSPHRASE.upper())


def test_a_change_withdraws_the_old_secrets(place):
    link, code = setup.create(place, PASSPHRASE)
    assert setup.change_passphrase(link, "second", None, renew_code=False) is None
    assert opened(place, "second") == opened(place, code) == link
    fresh = setup.change_passphrase(link, "third", None, renew_code=True)
    assert opened(place, "third") == opened(place, fresh) == link
    for old in (PASSPHRASE, "second", code):
        with pytest.raises(InvalidInput):
            opened(place, old)
    assert len(files_in(place.url)) == 1


def test_a_damaged_key_file_is_not_taken_for_a_wrong_passphrase(place, tmp_path):
    link, _ = setup.create(place, PASSPHRASE)
    [(name, content)] = files_in(place.url).items()
    (tmp_path / "vault" / name).write_bytes(changed := content.replace(b"  ", b" \t", 1))
    with pytest.raises(Unavailable, match=f"{name} is altered"):
        opened(place, PASSPHRASE)
    # The checksum in its name is no secret, so the seal has to notice too.
    (tmp_path / "vault" / name).rename(tmp_path / "vault" / names.for_key_file(1, changed))
    with pytest.raises(Unavailable, match="is altered"):
        opened(place, PASSPHRASE)
    (tmp_path / "vault" / names.for_key_file(1, changed)).rename(tmp_path / "vault" / name)
    code = setup.change_passphrase(link, "anew", name, renew_code=False)
    assert opened(place, "anew") == opened(place, code) == link


def test_two_vaults_made_in_one_place_are_told_apart(place, tmp_path):
    link, _ = setup.create(place, PASSPHRASE)
    other, _ = setup.create(Place(url=str(tmp_path / "other")), PASSPHRASE)
    [(name, content)] = files_in(other.place.url).items()
    (tmp_path / "vault" / name).write_bytes(content)
    with pytest.raises(InvalidInput, match="name one with --vault"):
        opened(place, PASSPHRASE)
    assert opened(place, PASSPHRASE, link.vault) == link


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("S3://bucket//a/b/", "s3://bucket/a/b"),
        ("s3://bucket", "s3://bucket"),
        ("file:///my%20drive/vault/", "/my drive/vault"),
        ("/drive/../vault", "/vault"),
    ],
)
def test_addresses(given, expected):
    assert standard_url(given) == expected


@pytest.mark.parametrize(
    "given", ["", "https://example.com/x", "s3://", "s3:/b/x", "s3://b/../x", "a\0b"]
)
def test_bad_addresses(given):
    with pytest.raises(InvalidInput):
        standard_url(given)
