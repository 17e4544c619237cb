"""mempalace's scores on a data set, by the method of benchmarks.quality."""

from datetime import datetime
from functools import partial
from pathlib import Path
from uuid import UUID

from benchmarks.dataset import History, archive_id
from benchmarks.options import parser_for
from benchmarks.peers.mempalace import Mempalace, mempalace
from benchmarks.scoring import Answer, table
from benchmarks.transcripts import Transcript
from benchmarks.workspace import Workspace, workspace

# Its hits are exchanges, and several come from one conversation.
_HITS = 50


def _rankings(history: History, venv: Path, work: Workspace) -> dict[str, list[list[str]]]:
    """For each strategy and question, the conversations found."""
    home = work.empty_folder("mempalace")
    for conversation in history.conversations:
        transcript = Transcript(UUID(archive_id(conversation.id)), "chats")
        for message in conversation.messages:
            transcript.say(message.role, message.text, datetime.fromisoformat(message.created_at))
        transcript.append_to(home)
    with mempalace(venv, home) as peer:
        peer.load()
        with peer.session() as session:
            return {
                strategy: [
                    peer.search(session, q.question, strategy, _HITS) for q in history.questions
                ]
                for strategy in Mempalace.modes
            }


def main() -> None:
    parser = parser_for("peers.quality", __doc__)
    parser.add_argument("--mempalace", type=Path, required=True, metavar="VENV")
    parser.add_argument("--first", type=int, metavar="N", help="use only the first N histories")
    options = parser.parse_args()
    answers: dict[str, list[Answer]] = {strategy: [] for strategy in Mempalace.modes}
    histories = options.data.histories[: options.first]
    with workspace(options.keep) as work:
        for history in histories:
            name = f"mempalace-{archive_id(history.id)}"
            found = work.once(name, partial(_rankings, history, options.mempalace.resolve(), work))
            for strategy, rankings in found.items():
                answers[strategy] += [
                    Answer(question.category, evidence, ranked)
                    for question, ranked in zip(history.questions, rankings, strict=True)
                    if (evidence := history.evidence_conversations(question))
                ]
    first_half = histories[: len(histories) // 2]
    tuned = sum(bool(h.evidence_conversations(q)) for h in first_half for q in h.questions)
    for strategy, answered in answers.items():
        print(f"{options.data.name}, mempalace with {strategy} candidates\n{table(answered)}")
        print(f"Its second half\n{table(answered[tuned:])}")


if __name__ == "__main__":
    main()
