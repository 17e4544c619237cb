"""The MCP tools and prompts, from the server's own listings."""

from collections.abc import Iterator

from scripts.reference.markdown import codes, page, table
from scripts.reference.schemas import Schema, fields_table, outline


def tools_page(tools: list[Schema], prompts: list[Schema]) -> str:
    introduction = (
        "Each tool as a model sees it; `*` marks a required argument.\n"
        "[The MCP server](../mcp.md) covers results, budgets and paging."
    )
    return page("MCP tools", introduction, _parts(tools, prompts))


def _parts(tools: list[Schema], prompts: list[Schema]) -> Iterator[str]:
    for tool in tools:
        yield f"## {tool['name']}"
        yield tool["description"]
        yield fields_table("Argument", tool["inputSchema"])
        yield f"Returns {codes(outline(tool['outputSchema']))}."
    for prompt in prompts:
        yield f"## The {prompt['name']} prompt"
        yield prompt["description"]
        rows = [(f"`{each['name']}`", each["description"]) for each in prompt["arguments"]]
        yield table(["Argument", "Meaning"], rows)
