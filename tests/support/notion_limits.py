"""What Notion's documentation says that it refuses."""

import re

_LANGUAGES = """abap, abc, agda, arduino, ascii art, assembly, bash, basic, bnf, c, c#, c++,
    clojure, coffeescript, coq, css, dart, dhall, diff, docker, ebnf, elixir, elm,
    erlang, f#, flow, fortran, gherkin, glsl, go, graphql, groovy, haskell, hcl,
    html, idris, java, javascript, json, julia, kotlin, latex, less, lisp,
    livescript, llvm ir, lua, makefile, markdown, markup, matlab, mathematica,
    mermaid, nix, notion formula, objective-c, ocaml, pascal, perl, php, plain text,
    powershell, prolog, protobuf, purescript, python, r, racket, reason, ruby, rust,
    sass, scala, scheme, scss, shell, smalltalk, solidity, sql, swift, toml,
    typescript, vb.net, verilog, vhdl, visual basic, webassembly, xml, yaml,
    java/c/c++/c#"""
_LEAVES = ("code", "divider", "table_row", "heading_2", "heading_3")
_CONTAINERS = (
    "paragraph",
    "bulleted_list_item",
    "numbered_list_item",
    "quote",
    "callout",
    "toggle",
)


class Rejected(Exception):
    pass


def require(condition, otherwise):
    if not condition:
        raise Rejected(otherwise)


def check_blocks(blocks, depth=0):
    """Returns how many there are, at every depth."""
    require(0 < len(blocks) <= 100, f"{len(blocks)} blocks in one array")
    require(depth <= 2, "nested too deeply")
    count = len(blocks)
    for block in blocks:
        kind = block["type"]
        content = block[kind]
        require(kind in (*_LEAVES, *_CONTAINERS, "table"), f"unknown type {kind}")
        check_rich_text(content.get("rich_text", []))
        if kind == "code":
            known = re.split(r",\s+", _LANGUAGES)
            require(content["language"] in known, f"unknown language {content['language']}")
        if kind == "table":
            for row in content["children"]:
                require(len(row["table_row"]["cells"]) == content["table_width"], "a ragged table")
                for cell in row["table_row"]["cells"]:
                    check_rich_text(cell)
        if "children" in content:
            require(kind not in _LEAVES, f"a {kind} has children")
            count += check_blocks(content["children"], depth + 1)
    return count


def check_rich_text(items):
    require(len(items) <= 100, "over 100 pieces of text")
    for item in items:
        text = item["text"]
        require(len(text["content"].encode("utf-16-le")) <= 4000, "text over 2000 UTF-16 units")
        if link := text.get("link"):
            require(re.fullmatch(r"https?://\S+", link["url"]), "a link is not absolute")
            require(len(link["url"]) <= 2000, "a link is over 2000 characters")
