import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmem.privacy.finding import PATTERNS
from chatmem.privacy.pattern import DRAWN
from chatmem.privacy.secrets import redact

each_pattern = pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.name)
SURROUNDINGS = [
    lambda secret: secret,
    lambda secret: f"try this: {secret} and tell me",
    lambda secret: f'密钥是"{secret}"。',
    lambda secret: f"\x1b[32m{secret} \x1b[0m",
    lambda secret: json.dumps({"log": f"first\n{secret}\nlast"}),
]


@each_pattern
def test_the_sample_goes_wherever_it_stands(pattern):
    for surround in SURROUNDINGS:
        redacted = redact(surround(pattern.sample))
        assert f"[REDACTED:{pattern.name}]" in redacted
        assert "FAKE" not in redacted
        before, after = surround("|").split("|")
        assert redacted.startswith(before)
        assert redacted.endswith(after)


@each_pattern
def test_the_near_miss_stays(pattern):
    assert redact(pattern.near_miss) == pattern.near_miss


def test_a_private_key_that_was_cut_off_goes_but_the_words_after_it_stay():
    text = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + ("FAKE" * 16 + "\n") * 3 + "is that right?"
    assert redact(text) == "[REDACTED:private-key]\nis that right?"


def test_a_url_keeps_all_but_its_password():
    redacted = redact("redis://:p@ss:w0rd@cache.example.com:6379/0")
    assert redacted == "redis://:[REDACTED:url-password]@cache.example.com:6379/0"


@given(st.lists(st.sampled_from([p.sample for p in PATTERNS] + [" ", "\n", "API_KEY=", "x"])))
def test_redacting_twice_changes_nothing(pieces):
    once = redact(" ".join(pieces))
    assert redact(once) == once


FAKE = "FAKE0fake1" * 7


@pytest.mark.parametrize(
    "text",
    [
        f"     1\t-----BEGIN OPENSSH PRIVATE KEY-----\n     2\t{FAKE}\n     3\t{FAKE}\n",
        f"------BEGIN RSA PRIVATE KEY-----\n-{FAKE}\n-FAKE==\n------END RSA PRIVATE KEY-----",
        f"-----BEGIN PGP PRIVATE KEY BLOCK-----\nComment: my-key\n\n{FAKE}\n=FAKE\n"
        "-----END PGP PRIVATE KEY BLOCK-----",
        f"{FAKE}\n{FAKE}\nFAKE\n-----END RSA PRIVATE KEY-----",
        f"Bearer%20ghp_{FAKE}",
        f"smtp://me@example.com:{FAKE}@smtp.example.com",
        f"Server=db;Password={FAKE[:12]};",
        f"POSTGRES_PASSWORD: {FAKE[:12]}",
        f"SECRET_KEY = 'insecure-a1({FAKE})x'",
        f'headers["Authorization"] = "Bearer {FAKE}"',
        f"x-api-key: {FAKE}",
    ],
)
def test_secrets_as_tools_print_them(text):
    assert "FAKE" not in redact(text)


@pytest.mark.parametrize(
    "marked",
    [
        "db:\n  password: «marmalade»",
        "[client]\npassword = «marmalade»",
        "kind: Secret\ndata:\n  url: «RkFLRTBmYWtlMQ==»\ntype: Opaque",
        "- name: DB_PASSWORD\n  value: «marmalade»",
        'password      = "«Summer-Rain-7»"',
        "PASSWORD=«r00t&Branch»",
        "PASSWORD=«Branch(9r00t»",
        "DB_PASSWORD=«Summer_2024»",
        f'{{"secret": "«{FAKE[:20]}»"}}',
        f"TOKEN=«{FAKE[:32]}»",
        f"ENCRYPTION_KEY=«{FAKE[:43]}=»",
        f"X-API-KEY: «{FAKE[:32]}»",
        f"Authorization: «{FAKE[:32]}»",
        f"Authorization: Bearer «12|{FAKE[:40]}»",
        "curl -u sam:«Summer_2024» example.com",
        'password := "«Summer_2024»"',
        "'password' => '«Summer_2024»',",
        f'API_KEY: str = "«{FAKE[:32]}»"',
        "app:«Summer_2024»@tcp(db:3306)/app",
        f"https://files.example.com/a?sp=r&sig=«{FAKE[:43]}%3D»&sv=2",
        f"https://«{FAKE[:40]}»@git.example.com/app.git",
        "user,password,role\nann,«Summer_2024»,admin\nbob,«Winter_2025»,guest",
        "INSERT INTO users (name, password) VALUES ('ann', '«marmalade»');",
        f"api_keys:\n  maps: «{FAKE[:32]}»\n  mail: «{FAKE[5:37]}»\nport: 80",
        f"Your new token (shown once):\n\n  «{DRAWN[:32]}»",
        "I tried «Summer!2024» and it says wrong password",
        f"it is «acme_{DRAWN[:36]}», I think",
    ],
)
def test_the_secret_goes_and_nothing_else(marked):
    redacted = redact(re.sub("[«»]", "", marked))
    assert re.sub(r"\[REDACTED:[a-z-]+\]", "«»", redacted) == re.sub("«.*?»", "«»", marked)
