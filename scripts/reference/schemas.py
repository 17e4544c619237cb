"""JSON Schema as Markdown, for the MCP tools and the HTTP routes."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.reference.markdown import codes, table

Schema = dict[str, Any]


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        return " or ".join(type_of(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return codes(schema["enum"])
    if schema.get("type") == "array":
        return f"list of {type_of(schema['items'])}"
    return str(schema.get("format") or schema.get("type", "any"))


def fields_table(heading: str, schema: Schema) -> str:
    return table([heading, "Type", "Default", "Meaning"], _rows(schema, ""))


def outline(schema: Schema) -> list[str]:
    """Each field's name, with those inside it in braces."""
    names = []
    for name, field in schema["properties"].items():
        inner = field.get("items", field)
        inside = f"{{{', '.join(outline(inner))}}}" if "properties" in inner else ""
        names.append(f"{name}{'[]' if 'items' in field else ''}{inside}")
    return names


def _rows(schema: Schema, lead: str) -> Iterator[list[str]]:
    for name, field in schema.get("properties", {}).items():
        mark = r"\*" if name in schema.get("required", []) else ""
        default = "" if field.get("default") in (None, "") else f"`{json.dumps(field['default'])}`"
        yield [f"`{lead}{name}`{mark}", type_of(field), default, field.get("description", "")]
        yield from _rows(field.get("items", {}), f"{lead}{name}[].")
