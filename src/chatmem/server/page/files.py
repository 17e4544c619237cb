"""The page's own files, and the policy under which a browser runs them."""

from pathlib import Path

from fastapi.responses import Response

from chatmem.records.errors import NotFound

_FOLDER = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    file.relative_to(_FOLDER).as_posix(): file
    for file in _FOLDER.rglob("*")
    if file.suffix in _TYPES
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to parse any string as HTML.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def static_file(name: str) -> Response:
    if not (file := _FILES.get(name)):
        raise NotFound("the page has no such file. Reload it.")
    return Response(file.read_bytes(), media_type=_TYPES[file.suffix], headers=_HEADERS)
