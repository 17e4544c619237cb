"""A seeded history of any size, spliced from the sentences of a real data set.

A session depends only on its number, so a smaller history is the start of a larger one.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from uuid import UUID

from benchmarks.dataset import DataSet
from benchmarks.transcripts import Transcript

SESSION_MESSAGES = 50
# One session in a thousand belongs to this project.
RARE_PROJECT = "lighthouse"
# By their share of the sessions, roughly. The others follow Zipf's law.
FILTERED_PROJECTS = {"0.1%": RARE_PROJECT, "1%": "project25", "10%": "project1"}
NEEDLE_KINDS = ("identifier", "path", "error", "chinese")

_START = datetime(2024, 1, 1, tzinfo=UTC)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_LONGEST_OUTPUT = 60_000
# Few enough that every pair of them is common, so only the whole phrase is telling.
_HAN = "数据库连接失败配置文件缓存服务器请求超时用户权限错误日志测试部署网络内存索引查询结果"


@dataclass(frozen=True)
class Needle:
    kind: str
    text: str
    in_tool_output: bool
    session: UUID


class Corpus:
    def __init__(self, data: DataSet) -> None:
        self.questions = [q.question for history in data.histories for q in history.questions]
        conversations = {c.id: c for history in data.histories for c in history.conversations}
        self._sentences: dict[str, list[str]] = {"user": [], "assistant": []}
        for message in (m for c in conversations.values() for m in c.messages):
            if message.role in self._sentences:
                parts = _SENTENCE_END.split(message.content)
                self._sentences[message.role] += [p for p in parts if 20 <= len(p) <= 400]
        sample = " ".join(self._sentences["assistant"][::10]).lower()
        # With their repeats, so that a choice follows the real frequencies.
        self._words: list[str] = re.findall(r"\b[a-z]{4,12}\b", sample)
        random = Random(0)
        self._names = [self._name(random, 2) for _ in range(50_000)]
        self._paths = [self._path(random, 2) for _ in range(20_000)]

    def write(self, home: Path, messages: int, skipped: int = 0) -> None:
        for number in range(skipped // SESSION_MESSAGES, (skipped + messages) // SESSION_MESSAGES):
            self.session(number).append_to(home)

    def session(self, number: int, messages: int = SESSION_MESSAGES) -> Transcript:
        random, needle = Random(number), self.needle(number)
        project = RARE_PROJECT if number % 1000 == 7 else f"project{_skewed(random, 40)}"
        transcript = Transcript(needle.session, project)
        time, topic = _START + timedelta(minutes=45 * number), random.random()
        unsaid = needle.text
        while (left := messages - transcript.messages) > 0:
            time += timedelta(seconds=90)
            transcript.say("user", self.prose(random, "user", topic), time)
            due = left <= messages * 0.7
            calls = max(random.choice((0, 1, 1, 2)), bool(due and unsaid))
            for _ in range(min(calls, (left - 2) // 2)):
                lines = self._output(random)
                if due and unsaid and needle.in_tool_output:
                    lines.insert(random.randrange(len(lines) + 1), f"  at {unsaid} (exit 1)")
                    unsaid = ""
                transcript.run(self._command(random), "\n".join(lines), time)
            reply = self.prose(random, "assistant", topic)
            if due and unsaid:
                reply, unsaid = f"{reply} It comes down to {unsaid} here.", ""
            transcript.say("assistant", reply, time)
        return transcript

    def needle(self, number: int) -> Needle:
        """What only this session says. It is made of words that all the others use too."""
        random = Random(f"needle {number}")
        session, kind = UUID(int=random.getrandbits(128), version=4), NEEDLE_KINDS[number % 4]
        if kind == "identifier":
            text = self._name(random, 3)
        elif kind == "path":
            text = self._path(random, 3)
        else:
            text = self._error(random) if kind == "error" else _chinese(random, 8)
        return Needle(kind, text, number // 4 % 2 == 1, session)

    def prose(self, random: Random, role: str, topic: float) -> str:
        """A run of sentences near the topic, then one from anywhere, which makes it distinct."""
        sentences = self._sentences[role]
        count = min(int(random.lognormvariate(0.3 if role == "user" else 1.2, 0.7)) + 1, 40)
        first = (int(topic * len(sentences)) + random.randrange(200)) % len(sentences)
        parts = [*sentences[first : first + count], random.choice(sentences)]
        if (extra := random.random()) < 0.2:
            parts.append(f"See `{_pick(random, self._names)}` in {_pick(random, self._paths)}.")
        elif extra < 0.25:
            parts.append(_chinese(random, 40) + "。")
        return " ".join(parts)

    def _command(self, random: Random) -> str:
        name, path = _pick(random, self._names), _pick(random, self._paths)
        return f"git grep -n {name} {random.getrandbits(40):010x} -- {path}"

    def _output(self, random: Random) -> list[str]:
        left = min(random.lognormvariate(6, 1.4), _LONGEST_OUTPUT)
        lines = [f"commit {random.getrandbits(160):040x}"]
        while (left := left - len(lines[-1])) > 0:
            name, path, kind = (
                _pick(random, self._names),
                _pick(random, self._paths),
                random.random(),
            )
            if kind < 0.4:
                other = _pick(random, self._names)
                lines.append(f"{path}:{_skewed(random, 2000)}:    {name} = self.{other}(value)")
            elif kind < 0.65:
                lines.append(f"{path}::{name} PASSED in {_skewed(random, 5000)} ms")
            elif kind < 0.9:
                lines.append(f"# {random.choice(self._sentences['assistant'])}")
            else:
                lines.append(self._error(random) if kind < 0.98 else _chinese(random, 20))
        return lines

    def _name(self, random: Random, length: int) -> str:
        first, *rest = random.choices(self._words, k=length)
        snake = random.random() < 0.5
        return "_".join([first, *rest]) if snake else first + "".join(map(str.title, rest))

    def _path(self, random: Random, depth: int) -> str:
        ending = random.choice(("py", "ts", "go", "rs"))
        return f"src/{'/'.join(random.choices(self._words, k=depth))}.{ending}"

    def _error(self, random: Random) -> str:
        kind = random.choice(("ValueError", "TypeError", "RuntimeError", "KeyError"))
        return "{}: cannot {} {} without {} {}".format(kind, *random.choices(self._words, k=4))


def _skewed(random: Random, limit: int) -> int:
    """Below `limit`, by Zipf's law."""
    return int(limit ** random.random()) - 1


def _pick(random: Random, choices: list[str]) -> str:
    return choices[_skewed(random, len(choices))]


def _chinese(random: Random, length: int) -> str:
    return "".join(random.choices(_HAN, k=length))
