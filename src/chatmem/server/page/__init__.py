"""The web page: its files, and the routes that only it uses."""

from typing import Any

from fastapi import FastAPI
from fastapi.responses import Response
from pydantic import BaseModel, Field

from chatmem.server.api.bodies import new_router
from chatmem.server.backend import Backend
from chatmem.server.page.files import static_file
from chatmem.server.page.listing import add_listing
from chatmem.server.page.overviews import add_overviews
from chatmem.server.page.reader.routes import add_reader
from chatmem.server.page.renderer import Renderer


class _Secret(BaseModel):
    secret: str = Field(max_length=200)


class _Code(BaseModel):
    source: str = Field(max_length=50_000)
    language: str = Field(max_length=40)


class _Diagram(BaseModel):
    source: str = Field(max_length=10_000)
    dark: bool = False


class _Formula(BaseModel):
    source: str = Field(max_length=5_000)
    display: bool = False


class _Formulas(BaseModel):
    wanted: list[_Formula] = Field(max_length=500)


def add_page(app: FastAPI, backend: Backend) -> None:
    router = new_router()
    # A child for each, so that code is not kept waiting by a diagram.
    colours, diagrams = Renderer("code", seconds=3), Renderer("diagram", seconds=15)
    formulas = Renderer("formulas", seconds=3)

    @router.get("/")
    async def index() -> Response:
        return static_file("index.html")

    @router.get("/static/{name:path}")
    async def static(name: str) -> Response:
        return static_file(name)

    @router.post("/page/session")
    def open_session(given: _Secret) -> dict[str, str]:
        return {"session": backend.access.open_session(given.secret)}

    add_overviews(router, backend)

    add_reader(router, backend)

    @router.post("/page/code")
    async def colour_code(code: _Code) -> dict[str, Any]:
        return {"runs": await colours.render(code.model_dump())}

    @router.post("/page/formulas")
    async def draw_formulas(request: _Formulas) -> dict[str, Any]:
        return {"trees": await formulas.render(request.model_dump())}

    @router.post("/page/diagram")
    async def draw_diagram(diagram: _Diagram) -> dict[str, Any]:
        return {"svg": await diagrams.render(diagram.model_dump())}

    add_listing(router, backend)
    app.include_router(router, include_in_schema=False)
