"""What counts as a word, for prose, code and scripts that use no spaces.

tantivy does the common work. Python only rewrites the text where that would fall short.
"""

import re
import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = re.compile(
    "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f]+"
)
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ANSI_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Inside JSON, the first word of a line is joined to the "n" of the escape before it.
_AFTER_ESCAPE = re.compile(r"\\[nt](\w+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONG_RUN = re.compile(r"[A-Za-z0-9+/]{200,}")
_JOINT = re.compile(r"[_./\\:-][A-Za-z0-9]+")
_LONGEST_JOINT = 40


ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(130))  # Long enough for a SHA-512 in hex.
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def joints(text: str) -> list[str]:
    """Each later part of a name with the mark before it, which tells `user_id` from "user id"."""
    # tantivy's own tokenizer for a pattern takes four times as long.
    return [joint.lower() for joint in _JOINT.findall(text) if len(joint) < _LONGEST_JOINT]


def indexable(text: str) -> list[str]:
    """The running text, then any extra words that find it by a part."""
    text = normalised(text)
    extras = [part for name in camel_case_names(text) for part in camel_case_parts(name)]
    if "\\n" in text:
        extras += _AFTER_ESCAPE.findall(text)
    if not text.isascii():
        extras += [letter for run in _UNSPACED.findall(text) if len(run) > 1 for letter in run]
        text = _UNSPACED.sub(_pairs, text)
    return [text, " ".join(extras)] if extras else [text]


def terms(text: str) -> list[str]:
    """The terms of the running text, in order, as the index holds them."""
    return ANALYZER.analyze(_UNSPACED.sub(_pairs, normalised(text)))


def is_unspaced(text: str) -> bool:
    """Whether it starts in a script that puts no spaces between words."""
    return _UNSPACED.match(text) is not None


def spaced_words(text: str) -> list[str]:
    """What lies between spaces, or between letters of a script that has none."""
    return _UNSPACED.sub(" ", text).split()


def folded(text: str) -> str:
    """For comparing texts whatever their case, accents, colours and spacing."""
    text = normalised(text).casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return " ".join(text.split())


def _shape(byte: bytes) -> bytes:
    if byte.isalpha():
        return b"a" if byte.islower() else b"A"
    return b"0" if byte.isdigit() else b" "


_SHAPES = b"".join(_shape(bytes([number])) for number in range(256))


def camel_case_names(text: str) -> list[str]:
    # Searching the text's shape is six times as fast as a regular expression.
    shape = text.encode("ascii", "replace").translate(_SHAPES) + b" "
    spans = set()
    for hump in (b"aA", b"0A", b"AAaa"):
        end = 0
        while (at := shape.find(hump, end)) >= 0:
            end = shape.find(b" ", at)
            spans.add((shape.rfind(b" ", 0, at) + 1, end))
    return [text[start:end] for start, end in sorted(spans) if end - start <= 80]


def camel_case_parts(name: str) -> list[str]:
    return [part for part in _CAMEL_PART.findall(name) if len(part) > 1]


def normalised(text: str) -> str:
    if "\x1b" in text:
        text = _ANSI_CODE.sub("", text)
    if text.count(" ") * 12 < len(text):
        text = _LONG_RUN.sub(_unless_base64, text)
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def _unless_base64(found: re.Match[str]) -> str:
    # A long path has far more slashes than one in 64.
    return found[0] if found[0].count("/") * 20 > len(found[0]) else " "


def _pairs(found: re.Match[str]) -> str:
    run = found[0]
    return " " + " ".join(run[at : at + 2] for at in range(max(len(run) - 1, 1))) + " "
