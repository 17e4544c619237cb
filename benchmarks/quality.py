"""How often search_history returns the conversation that answers a question."""

import argparse
import sys
import tempfile
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from benchmarks import PROGRAM
from benchmarks.dataset import History, load, write_archive
from benchmarks.scoring import Answer, table
from scripts.throwaway import Chatmem, download_cache, throwaway_home

_DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared/data/locomo.json.gz"


async def _ask_all(chatmem: Chatmem, history: History) -> list[Answer]:
    server = StdioServerParameters(command=str(chatmem.program), args=["mcp"], env=chatmem.env)
    answers = []
    async with Client(server) as client:
        for question in history.questions:
            if not (evidence := history.evidence_conversations(question)):
                continue
            arguments = {"query": question.question, "top_k": 10}
            reply = await client.call_tool("search_history", arguments)
            # A notice means degraded search, which is not what is being measured.
            if reply.is_error or "notice" in reply.structured_content:
                raise RuntimeError(f"{question.question!r} gave {reply.content}")
            ranked = [hit["conversation_id"] for hit in reply.structured_content["hits"]]
            answers.append(Answer(question.category, evidence, ranked))
    return answers


def evaluate(chatmem: Chatmem, history: History) -> list[Answer]:
    """Import the history into an empty memory, and ask every question that has evidence."""
    with tempfile.TemporaryDirectory() as directory:
        write_archive([history], archive := Path(directory, "history.jsonl"))
        chatmem.json("import", archive)
    if not chatmem.wait_for_embeddings():
        raise SystemExit("The benchmark needs the embedding model.")
    return anyio.run(_ask_all, chatmem, history)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=_DEFAULT_DATA, help="a data set")
    parser.add_argument("--first", type=int, metavar="N", help="use only the first N histories")
    parser.add_argument("--archive", type=Path, metavar="FILE", help="only write the archive")
    options = parser.parse_args()
    if options.first is not None and options.first < 1:
        parser.error("--first must be at least 1")
    try:
        data = load(options.data)
    except (OSError, EOFError, ValueError) as error:
        parser.error(f"cannot read {options.data} (docs/benchmarks.md gives the form): {error}")
    histories = data.histories[: options.first]
    if options.archive:
        write_archive(histories, options.archive)
        return
    answers: list[Answer] = []
    with download_cache(PROGRAM) as cache:
        for number, history in enumerate(histories, 1):
            print(f"History {number} of {len(histories)}: {history.id}", file=sys.stderr)
            with throwaway_home(PROGRAM, cache) as chatmem:
                answers += evaluate(chatmem, history)
    if not answers:
        raise SystemExit(f"No question in {options.data} has evidence.")
    print(f"{data.name}, {len(histories)} histories, in percent\n{table(answers)}")


if __name__ == "__main__":
    main()
