"""What the client's model is told at each step."""

from importlib.resources import files
from string import Template


def prompt(name: str, **values: object) -> str:
    text = (files(__package__) / f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
