"""The public JSON API at /v1, and its OpenAPI document."""

import warnings
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from pydantic.warnings import UnsupportedFieldAttributeWarning

from chatmem import __version__
from chatmem.server.api import failures, routes, transfer
from chatmem.server.backend import Backend

# It only documents the token, which server/access.py checks.
_TOKEN = HTTPBearer(auto_error=False, description="From `chatmem token`.")

# FastAPI causes and hides this as it adds a route. A model that is built later would show it.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        # Wrong arguments are answered with 400, like any other bad input.
        for operations in document["paths"].values():
            for operation in operations.values():
                operation["responses"].pop("422", None)
        for unused in ("HTTPValidationError", "ValidationError"):
            document["components"]["schemas"].pop(unused, None)
        return document


def build_api(backend: Backend) -> FastAPI:
    api = _Api(
        title="chatmem",
        summary="One private memory for all of your AI chats.",
        version=__version__,
        # These pages load scripts from the network.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        # Otherwise a variable in the environment could export requests and their text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    failures.handle_in(api, backend.paths)
    for part in (routes, transfer):
        api.include_router(
            part.routes(backend),
            prefix="/v1",
            dependencies=[Depends(_TOKEN)],
            responses=failures.RESPONSES,
        )
    return api
