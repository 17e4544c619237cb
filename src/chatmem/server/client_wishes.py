"""What a request on the private socket may say of its client's environment."""

import os

from starlette.types import Scope

from chatmem.records.errors import Conflict
from chatmem.server.backend import Backend

# These must work whichever database the daemon has.
_ALWAYS = ("/cli/stop", "/cli/status")


def heed(backend: Backend, scope: Scope) -> Conflict | None:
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
        return Conflict(reason)
    return None


def _text(in_hex: bytes | None) -> str:
    try:
        return os.fsdecode(bytes.fromhex((in_hex or b"").decode()))
    except ValueError:
        return ""
