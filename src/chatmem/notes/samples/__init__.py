"""Invented examples of a Summary."""

from importlib.resources import files

from chatmem.notes.summary import Summary


def sample_summary(kind: str) -> Summary:
    return Summary.model_validate_json((files(__package__) / f"{kind}.json").read_bytes())
