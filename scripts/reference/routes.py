"""The JSON API, from the daemon's OpenAPI document."""

from collections.abc import Iterator

from scripts.reference.markdown import page
from scripts.reference.schemas import Schema, fields_table, type_of


def routes_page(document: Schema) -> str:
    introduction = (
        "The contents of [openapi.json](../openapi.json); `*` marks what is required, or always\n"
        "there. [HTTP](../http.md) covers the port, the token, limits and errors."
    )
    return page("HTTP routes", introduction, _parts(document))


def _parts(document: Schema) -> Iterator[str]:
    yield "## Routes"
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield f"### {method.upper()} {path}"
            yield from _operation(operation)
    yield "## Objects"
    for name, schema in document["components"]["schemas"].items():
        yield f"### {name}"
        yield schema.get("description", "")
        yield fields_table("Field", schema)


def _operation(operation: Schema) -> Iterator[str]:
    takes = f" Takes {_body(operation['requestBody'])}." if "requestBody" in operation else ""
    yield f"{operation['description']}{takes} Returns {_body(operation['responses']['200'])}."
    for place in ("path", "query", "header"):
        given = [each for each in operation.get("parameters", []) if each["in"] == place]
        schema = {
            "properties": {each["name"]: each["schema"] for each in given},
            "required": [each["name"] for each in given if each["required"]],
        }
        yield fields_table(f"In the {place}", schema)


def _body(body: Schema) -> str:
    return " or ".join(
        type_of(content["schema"]) if media == "application/json" else f"`{media}`"
        for media, content in body["content"].items()
    )
