"""Giving uv the index, proxy and certificates that pip was set up with, since uv reads none."""

import ast

_AS_UV = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "constraint": "UV_CONSTRAINT",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
_LISTS = {"extra-index-url": " ", "find-links": ",", "constraint": " ", "trusted-host": " "}
# These change neither what is installed nor where it comes from.
_HARMLESS = {
    *("break-system-packages", "cache-dir", "default-timeout", "disable-pip-version-check"),
    *("no-cache-dir", "no-color", "no-input", "no-python-version-warning", "progress-bar"),
    *("no-warn-script-location", "quiet", "require-virtualenv", "retries", "root-user-action"),
    *("timeout", "verbose"),
}
# Each overrides those before it.
_SECTIONS = ("global", "install", ":env:")


def for_uv(listing: str) -> dict[str, str] | None:
    """uv's variables for what `pip config list` printed. None if only pip can obey it."""
    settings: dict[str, str] = {}
    for section in _SECTIONS:
        for line in listing.splitlines():
            name, _, value = line.partition("=")
            if name.startswith(f"{section}."):
                settings[name.removeprefix(f"{section}.")] = ast.literal_eval(value)
    if settings.keys() - _AS_UV.keys() - _HARMLESS:
        return None
    variables = {}
    for name, value in settings.items():
        if name in _AS_UV and value:
            variables[_AS_UV[name]] = _LISTS[name].join(value.split()) if name in _LISTS else value
    if "UV_INDEX" in variables:
        # pip takes the best version from any index, and uv the first index that has the name.
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    if proxy := variables.get("ALL_PROXY"):
        variables |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    return variables
