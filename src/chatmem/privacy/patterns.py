"""The kinds of secret that are recognised. Each keeps a fake sample and a near miss."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_FAKE = "FAKE0fake1" * 10
# Not inside a longer word, unless that word ends an escape, a colour code or a %XX.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\[\d][mK])|(?<=%[0-9A-F]{2}))"
# $NAME, <password>, {token}, **** and what is already redacted stand for a secret, and stay.
_NOT_A_PLACEHOLDER = r"(?!\$[A-Z_{(]|[<{*\[]|%[s(])"
# Between a name and its value, in code, JSON (escaped too), YAML or a header.
_IS = r"""\\?["']?\]?[ \t]{0,3}[:=][ \t]{0,3}"""
_QUOTE = r"""\\?["']?"""

# A key's lines may be escaped, quoted, numbered, or part of a diff.
_GAP = r"""(?:\\[nr]|[\s>+"',]|-(?!----END)|\d{1,6}(?:→|\t|: )){1,60}+"""
_HEADER = r"(?:Proc-Type|DEK-Info|Comment|Version): [^\n\\]{0,100}+"
_BASE64 = "[A-Za-z0-9+/=]"
_BEGIN, _END = (
    f"-----{edge} [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----" for edge in ("BEGIN", "END")
)


@dataclass(frozen=True)
class Pattern:
    name: str
    # One of these is in any text that matches, which spares most texts the regular expression.
    hints: tuple[str, ...]
    # A group named `secret` limits what is replaced.
    expression: str
    sample: str
    near_miss: str
    # A last look at what would be replaced.
    accepts: Callable[[str], object] = bool


def _is_random(text: str) -> bool:
    """Whether this is more than words joined up, as a name or a placeholder is."""
    parts = re.split(r"[-_./]", text)
    return any(
        len(part) > 15
        or (len(part) > 3 and not re.fullmatch(r"[A-Z]?[a-z]*\d{0,5}|[A-Z]+\d{0,5}", part))
        for part in parts
    )


def _is_credential(text: str) -> bool:
    """Letters with digits, and not a name, a path or a sentence."""
    mixed = re.search(r"\d", text) and re.search(r"[A-Za-z]", text)
    a_name = re.fullmatch(r"~?[\w./-]*[_./-][\w./-]*", text) and not _is_random(text)
    return bool(mixed) and not a_name and text.count(" ") < 2


def _token(name: str, prefixes: str, body: str, sample_body: str) -> Pattern:
    """A secret that opens with one of some fixed prefixes."""
    hints = tuple(prefixes.split())
    expression = f"{_START}(?:{'|'.join(map(re.escape, hints))}){body}"
    near_miss = f"{hints[0]}your-key-goes-here-like-so"
    return Pattern(name, hints, expression, hints[0] + sample_body, near_miss, _is_random)


def _assigned(
    name: str, hints: str, label: str, least: int, sample: str, near_miss: str
) -> Pattern:
    """A value that only its label gives away: quoted, or a bare word that is no call."""
    quoted = rf"""(?<=["'])[^"'\\\n]{{{least},500}}+(?=\\?["'])"""
    bare = rf"""(?<!["'])[^\s"'`()\[\]{{}}<>\\,;&]{{{least},2000}}+(?![(\[])"""
    expression = f"(?:{label}){_QUOTE}{_NOT_A_PLACEHOLDER}(?P<secret>{quoted}|{bare})"
    return Pattern(name, tuple(hints.split()), expression, sample, near_miss, _is_credential)


PATTERNS = (
    Pattern(
        "private-key",
        ("PRIVATE KEY",),
        # Whole; or cut off at its end; or cut off at its start.
        rf"{_BEGIN}(?=[^(){{}}]{{0,400}}?{_BASE64}{{16}})"
        rf"(?:{_GAP}|{_HEADER}|{_BASE64}++){{1,1000}}+{_END}"
        rf"|{_BEGIN}(?:{_GAP}{_HEADER})*+(?:{_GAP}{_BASE64}{{16,}}+)++"
        rf"|(?<!{_BASE64})(?:{_BASE64}{{60,76}}+{_GAP}){{1,60}}+(?:{_BASE64}++{_GAP})?{_END}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{_FAKE[:64]}\n-----END RSA PRIVATE KEY-----",
        "if key.startswith('-----BEGIN PRIVATE KEY-----'):\n    stripHeaderAndFooterLines(key)\n"
        "assert key.endswith('-----END PRIVATE KEY-----')",
    ),
    _token("anthropic-key", "sk-ant-", r"[\w-]{20,}", "api03-" + _FAKE[:40]),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-or-v1-", r"[\w-]{20,}", _FAKE[:48]),
    _token("api-key", "sk-", r"[A-Za-z0-9]{32,}", _FAKE[:48]),
    _token("aws-access-key", "AKIA ASIA", r"[A-Z0-9]{16}\b", "FAKEFAKEFAKE0000"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}", _FAKE[:36]),
    _token("gitlab-token", "glpat- glrt- gldt-", r"[\w-]{20,}(?:\.\w\w\.\w+)?", _FAKE[:20]),
    _token("google-key", "AIza GOCSPX- ya29.", r"(?:c\.)?[\w-]{28,}(?:\.[\w-]{20,})*", _FAKE[:35]),
    _token(
        "slack-token", "xoxb- xoxp- xoxa- xoxc- xoxs- xapp-", r"\d[\w-]{15,}", f"1-{_FAKE[:30]}"
    ),
    _token(
        "slack-webhook", "hooks.slack.com/services/", r"T\w+/\w+/\w{16,}", f"T0/B0/{_FAKE[:24]}"
    ),
    _token("discord-webhook", "discord.com/api/webhooks/", r"\d+/[\w-]{40,}", f"1/{_FAKE[:68]}"),
    _token("stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"\w{16,}", _FAKE[:24]),
    _token("npm-token", "npm_", r"[A-Za-z0-9]{36,}", _FAKE[:36]),
    _token("pypi-token", "pypi-AgE", r"[\w-]{40,}", _FAKE[:60]),
    _token("huggingface-token", "hf_", r"[A-Za-z0-9]{30,}", _FAKE[:34]),
    _token("notion-token", "ntn_ secret_", r"[A-Za-z0-9]{40,}", _FAKE[:46]),
    _token("sendgrid-key", "SG.", r"[\w-]{20,30}\.[\w-]{40,}", f"{_FAKE[:22]}.{_FAKE[:43]}"),
    _token("digitalocean-token", "dop_v1_ doo_v1_", r"[a-f0-9]{64}", "0" * 64),
    _token("model-vendor-key", "gsk_ xai- pplx-", r"[A-Za-z0-9]{40,}", _FAKE[:52]),
    _token(
        "service-token", "dckr_pat_ hvs. ATATT3 sbp_ shpat_ lin_api_", r"[\w=-]{27,}", _FAKE[:40]
    ),
    _token("age-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}", _FAKE[:58].upper()),
    Pattern(
        "telegram-token",
        (":AA",),
        r"(?<!\d)\d{8,10}:AA[\w-]{33}(?![\w-])",
        f"100000000:AA{_FAKE[:33]}",
        "00:1B:44:11:AA:B7",
    ),
    Pattern(
        "jwt",
        (".eyJ",),
        rf"{_START}(?<![_-])eyJ[\w-]{{8,4000}}+\.eyJ[\w-]{{8,}}+\.[\w-]{{10,}}",
        f"eyJ{_FAKE[:20]}.eyJ{_FAKE[:20]}.{_FAKE[:30]}",
        "eyJhbGciOi….eyJzdWIi…",
    ),
    Pattern(
        "url-password",
        ("://",),
        # A port, an image's digest and a second host are not passwords.
        rf"://[^\s:/\"'<>\[]{{0,200}}:{_NOT_A_PLACEHOLDER}(?!\d+[?#,])"
        r"(?P<secret>[^\s/\"'<>]{1,300})@(?!sha256:)(?=[\w\[])",
        f"postgres://app:{_FAKE[:12]}@db.example.com/app",
        "http://localhost:3000?to=a@example.com postgres://app:${PASSWORD}@db docker://a:3@sha256:0",
    ),
    Pattern(
        "authorization",
        ("uthorization", "UTHORIZATION"),
        rf"(?i:authorization{_IS}{_QUOTE}(?:bearer|basic|token) )(?P<secret>[\w.~+/=-]{{12,}})",
        f"Authorization: Bearer {_FAKE[:32]}",
        "Authorization: Bearer your_access_token_here",
        _is_random,
    ),
    Pattern(
        "cloud-secret",
        ("ccess_key", "CCESS_KEY", "ccessKey", "AccountKey"),
        rf"(?i:secret_?access_?key|AccountKey|SharedAccessKey)(?:{_IS}| ){_QUOTE}"
        r"(?P<secret>[A-Za-z0-9+/]{40,}={0,2})",
        f"aws_secret_access_key = {_FAKE[:40]}",
        "aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']",
    ),
    _assigned(
        "password",
        "PASS assword",
        # In lower case and with spaces, a bare word is most likely a variable.
        rf"(?:PASSWORD|PASSWD|_PASS){_IS}|[Pp]assword(?:=|{_IS}(?=\\?[\"']))",
        8,
        f"DB_PASSWORD={_FAKE[:16]}",
        "DB_PASSWORD=$DB_PASSWORD_2; password = hashed256; f(password=form.password1)",
    ),
    _assigned(
        "assigned-secret",
        "SECRET _secret Secret TOKEN _token Token _KEY _key -key -Key iKey apikey",
        rf"(?:SECRET(?:_KEY(?:_BASE)?)?|_TOKEN|(?:API|PRIVATE)_KEY|(?i:api[-_]?key|secret_?key"
        rf"|client_?secret|(?:access|auth|api|bot|refresh|session)_?token)){_IS}",
        16,
        f'"api_key": "{_FAKE[:32]}"',
        "X(API_KEY=settings.S3_API_KEY, EOS_TOKEN=tokenizer2.eos_token) MAX_TOKEN=4096,top_p=0.2",
    ),
)
