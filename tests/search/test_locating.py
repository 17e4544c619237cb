from hypothesis import given
from hypothesis import strategies as st

from chatmem.search import tokens
from chatmem.search.locating import likely_words, numbered_terms

PIECES = """dying lies skies happy hoping sensibility Running parseRetryHeader retry_header a I 42
    café 连接超时 don’t … generously news ugly only possibilities agreed cried""".split()  # noqa: SIM905
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "."]), max_size=30).map("".join)


@given(TEXTS, st.lists(st.sampled_from(PIECES)))
def test_it_finds_what_stemming_every_word_finds(text, asked):
    wanted = dict.fromkeys(tokens.terms(" ".join(asked)), 1.0)
    expected = [(at, term) for at, term in enumerate(tokens.terms(text)) if term in wanted]
    assert numbered_terms(text, wanted) == expected


def test_a_part_of_a_name_leads_to_the_whole_name():
    text = "Call parseRetryHeader, then stop."
    assert [text[start:end] for start, end in likely_words(text, ["retri"])] == ["parseRetryHeader"]
