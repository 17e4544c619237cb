"""What every request may say of its client's environment."""

import os

from starlette.responses import JSONResponse, Response
from starlette.types import Scope

from chatmem.server.backend import Backend

# These must work whichever database the daemon has.
_ALWAYS = ("/v1/stop", "/v1/status")


def refusal(backend: Backend, scope: Scope) -> Response | None:
    """Takes in the client's wishes on telemetry, and refuses one that expects another database."""
    headers = dict(scope.get("headers", []))
    if b"chatmem-no-telemetry" in headers:
        backend.telemetry.silence()
    elif url := _text(headers.get(b"chatmem-telemetry-url")):
        backend.telemetry.url = url
    expected = _text(headers.get(b"chatmem-database"))
    if expected and expected != backend.database_url and scope["path"] not in _ALWAYS:
        reason = (
            "the running daemon uses another database than this CHATMEM_DATABASE_URL. Run "
            "`chatmem stop`, then `chatmem init` with the variable set; or unset it."
        )
        return JSONResponse({"error": reason}, 409)
    return None


def _text(in_hex: bytes | None) -> str:
    try:
        return os.fsdecode(bytes.fromhex((in_hex or b"").decode()))
    except ValueError:
        return ""
