"""Replacing well-known kinds of secret. Each pattern keeps a fake sample and a near miss."""

import re
from dataclasses import dataclass
from functools import cached_property

# Not inside a longer word, unless that word is only the letter of an escaped line break.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_FAKE = "FAKE0fake1" * 10
_KEY_LINE = (
    r"(?:(?:[ \t>]|\\[nr]|\r?\n){1,40}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): [\w,-]+))"
)
# $NAME, <password>, {token}, **** and what is already redacted stand for a secret, and stay.
_NOT_A_PLACEHOLDER = r"(?![$<{*\[]|%[s(])"


@dataclass(frozen=True)
class Pattern:
    name: str
    # One of these is in any text that matches, which spares most texts the regular expression.
    hints: tuple[str, ...]
    # A group named `secret` limits what is replaced.
    expression: str
    sample: str
    near_miss: str

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.expression, re.ASCII)

    def replacement(self, found: re.Match[str]) -> str:
        start, end = found.span("secret" if "secret" in self.compiled.groupindex else 0)
        text = found.string
        return f"{text[found.start() : start]}[REDACTED:{self.name}]{text[end : found.end()]}"


def _token(name: str, prefixes: str, body: str, sample_body: str) -> Pattern:
    """A secret that opens with one of some fixed prefixes."""
    hints = tuple(prefixes.split())
    expression = f"{_START}(?:{'|'.join(map(re.escape, hints))}){body}"
    return Pattern(name, hints, expression, hints[0] + sample_body, f"{hints[0]}your-key")


PATTERNS = (
    Pattern(
        "private-key",
        ("PRIVATE KEY",),
        # Up to its end line; or where that was cut off, for as long as it looks like a key.
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:"
        r"(?=[^-]{0,400}?[A-Za-z0-9+/]{16}|[^-]{1,20}Proc-Type)(?:[^-]|-(?!----)){16,20000}+"
        rf"-----END [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----|{_KEY_LINE}+)",
        f"-----BEGIN RSA PRIVATE KEY-----\n{_FAKE[:64]}\n-----END RSA PRIVATE KEY-----",
        "a file that opens with -----BEGIN RSA PRIVATE KEY----- and has no key in it",
    ),
    _token("anthropic-key", "sk-ant-", r"[\w-]{20,}", "api03-" + _FAKE[:40]),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-or-v1-", r"[\w-]{20,}", _FAKE[:48]),
    _token("api-key", "sk-", r"[A-Za-z0-9]{32,}", _FAKE[:48]),
    _token("aws-access-key", "AKIA ASIA", r"[A-Z0-9]{16}\b", "FAKEFAKEFAKE0000"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}", _FAKE[:36]),
    _token("gitlab-token", "glpat- glrt- gldt-", r"[\w-]{20,}(?:\.\w\w\.\w+)?", _FAKE[:20]),
    _token("google-key", "AIza GOCSPX- ya29.", r"[\w-]{28,}", _FAKE[:35]),
    _token(
        "slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", r"\d[\w-]{15,}", f"1-{_FAKE[:30]}"
    ),
    _token(
        "slack-webhook", "hooks.slack.com/services/", r"T\w+/\w+/\w{16,}", f"T0/B0/{_FAKE[:24]}"
    ),
    _token("stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"\w{16,}", _FAKE[:24]),
    _token("npm-token", "npm_", r"[A-Za-z0-9]{36,}", _FAKE[:36]),
    _token("pypi-token", "pypi-AgE", r"[\w-]{40,}", _FAKE[:60]),
    _token("huggingface-token", "hf_", r"[A-Za-z0-9]{30,}", _FAKE[:34]),
    _token("notion-token", "ntn_ secret_", r"[A-Za-z0-9]{40,}", _FAKE[:46]),
    _token("sendgrid-key", "SG.", r"[\w-]{20,30}\.[\w-]{40,}", f"{_FAKE[:22]}.{_FAKE[:43]}"),
    _token("digitalocean-token", "dop_v1_ doo_v1_", r"[a-f0-9]{64}", "0" * 64),
    _token("model-vendor-key", "gsk_ xai- pplx-", r"[A-Za-z0-9]{40,}", _FAKE[:52]),
    _token("age-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}", _FAKE[:58].upper()),
    Pattern(
        "jwt",
        (".eyJ",),
        rf"{_START}(?<![_-])eyJ[\w-]{{8,}}+\.eyJ[\w-]{{8,}}+\.[\w-]{{10,}}",
        f"eyJ{_FAKE[:20]}.eyJ{_FAKE[:20]}.{_FAKE[:30]}",
        "eyJhbGciOi….eyJzdWIi…",
    ),
    Pattern(
        "url-password",
        ("://",),
        rf"://[^\s:/@\"'<>\[]{{0,200}}:{_NOT_A_PLACEHOLDER}(?P<secret>[^\s/\"'<>]{{1,300}})@(?=[\w\[])",
        f"postgres://app:{_FAKE[:12]}@db.example.com/app",
        "https://example.com:8080/@app and postgres://app:${PASSWORD}@db.example.com",
    ),
    Pattern(
        "authorization",
        ("uthorization", "UTHORIZATION"),
        r"(?i:authorization\\?[\"']?\s{0,3}[:=]\s{0,3}\\?[\"']?(?:bearer|basic|token) )"
        r"(?![A-Z_]+\b)(?P<secret>[\w.~+/=-]{16,})",
        f"Authorization: Bearer {_FAKE[:32]}",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
    ),
    Pattern(
        "cloud-secret",
        ("ccess_key", "CCESS_KEY", "ccessKey", "AccountKey"),
        r"(?i:secret_?access_?key|AccountKey|SharedAccessKey)\\?[\"']?\s{0,3}[:= ]\s{0,3}\\?[\"']?"
        r"(?P<secret>[A-Za-z0-9+/]{40,}={0,2})",
        f"aws_secret_access_key = {_FAKE[:40]}",
        "aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']",
    ),
    Pattern(
        "environment-secret",
        ("PASSWORD=", "SECRET=", "TOKEN=", "_KEY="),
        r"(?:PASSWORD|SECRET|TOKEN|(?:API|SECRET|PRIVATE)_KEY)=[\"']?"
        # Letters and digits together, and no code: a name or a call is not a secret.
        rf"{_NOT_A_PLACEHOLDER}(?![/~.])(?=[^\s\"']{{0,200}}\d)(?=[^\s\"']{{0,200}}[A-Za-z])"
        r"(?P<secret>[^\s\"'`()\[\]\\]{8,500}+)(?![(\[])",
        f"DB_PASSWORD={_FAKE[:16]}",
        "DB_PASSWORD=$DB_PASSWORD_2 API_KEY=load_key_v2() MAX_TOKEN=40960000",
    ),
)


def redact(text: str) -> str:
    """Redacting a second time changes nothing."""
    for hint, pattern in _BY_HINT:
        if hint in text:
            text = pattern.compiled.sub(pattern.replacement, text)
    return text


_BY_HINT = [(hint, pattern) for pattern in PATTERNS for hint in pattern.hints]
