"""The names of code languages, as each target wants them."""

import re

# Notion refuses any other name. From LanguageRequest in @notionhq/client.
_IN_NOTION = frozenset(
    name.replace("_", " ")
    for name in """abap abc agda arduino ascii_art assembly bash basic bnf c c# c++ clojure
    coffeescript coq css dart dhall diff docker ebnf elixir elm erlang f# flow fortran gherkin glsl
    go graphql groovy haskell hcl html idris java javascript json julia kotlin latex less lisp
    livescript llvm_ir lua makefile markdown markup matlab mathematica mermaid nix notion_formula
    objective-c ocaml pascal perl php plain_text powershell prolog protobuf purescript python r
    racket reason ruby rust sass scala scheme scss shell smalltalk solidity sql swift toml
    typescript vb.net verilog vhdl visual_basic webassembly xml yaml""".split()  # noqa: SIM905
)
_ALIASES = {
    alias: name
    for name, aliases in {
        "assembly": "asm nasm",
        "c": "h",
        "c#": "cs csharp",
        "c++": "cpp cc cxx hpp",
        "diff": "patch",
        "docker": "dockerfile",
        "f#": "fsharp",
        "go": "golang",
        "hcl": "tf terraform",
        "javascript": "js jsx mjs cjs node",
        "json": "jsonc json5 jsonl",
        "kotlin": "kt",
        "latex": "tex",
        "makefile": "make",
        "markdown": "md",
        "objective-c": "objc",
        "powershell": "ps1 pwsh",
        "protobuf": "proto",
        "python": "py python3 pycon",
        "ruby": "rb",
        "rust": "rs",
        "shell": "sh zsh fish console",
        "sql": "psql postgres postgresql mysql sqlite plpgsql",
        "typescript": "ts tsx",
        "webassembly": "wasm wat",
        "yaml": "yml",
    }.items()
    for alias in aliases.split()
}
# Obsidian and its plug-ins run a fence of these kinds, in place of showing it.
_RUN = re.compile(r"dataview|datacore|query|tasks|base$|button|run-|js-engine|meta-bind|ad-")


def in_notion(language: str) -> str:
    name = language.strip().lower()
    return name if name in _IN_NOTION else _ALIASES.get(name, "plain text")


def in_markdown(language: str) -> str:
    name = language.strip().lower()
    return name if re.fullmatch(r"[\w+#.-]{1,30}", name) and not _RUN.match(name) else "text"
