import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmem.privacy.secrets import PATTERNS, redact

each_pattern = pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.name)
SURROUNDINGS = [
    lambda secret: secret,
    lambda secret: f"try this: {secret} and tell me",
    lambda secret: f'密钥是"{secret}"。',
    lambda secret: json.dumps({"log": f"first\n{secret}\nlast"}),
]


@each_pattern
def test_the_sample_goes_wherever_it_stands(pattern):
    for surround in SURROUNDINGS:
        redacted = redact(surround(pattern.sample))
        assert f"[REDACTED:{pattern.name}]" in redacted
        assert "FAKE" not in redacted
        before, after = surround("\N{SECTION SIGN}").replace("\\u00a7", "§").split("§")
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
