"""The options that the benchmarks of speed share."""

import argparse
from pathlib import Path

from benchmarks.dataset import DataSet, load


def parser_for(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}", description=description)
    parser.add_argument("data", type=_data_set, help="a data set; docs/quality.md gives the form")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep stores and results here")
    return parser


def _data_set(name: str) -> DataSet:
    try:
        return load(Path(name))
    except (OSError, EOFError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {name}: {error}") from None
