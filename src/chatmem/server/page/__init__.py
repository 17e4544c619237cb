"""The web page: its files, and the routes that only it uses."""

from fastapi import FastAPI
from pydantic import BaseModel, Field

from chatmem.server.api.bodies import new_router
from chatmem.server.backend import Backend


class _Secret(BaseModel):
    secret: str = Field(max_length=200)


def is_open_to_all(path: str) -> bool:
    """These serve no data, so they need no token."""
    return path in ("/", "/page/session") or path.startswith("/static/")


def add_page(app: FastAPI, backend: Backend) -> None:
    router = new_router()

    @router.post("/page/session")
    def open_session(given: _Secret) -> dict[str, str]:
        return {"session": backend.access.open_session(given.secret)}

    app.include_router(router, include_in_schema=False)
