import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chatmem.notes import layout, markdown_text, markup
from chatmem.notes.document import Block, Span, all_spans
from chatmem.notes.notion import blocks
from chatmem.notes.samples import sample_summary
from tests.support.notion import text_of
from tests.support.notion_limits import check_blocks

STUDY = [
    "Prerequisites",
    "Core Concepts",
    "Diagrams",
    "Key Insights",
    "Code / Commands",
    "Further Study",
]
DEBUG = ["Timeline", "What I Tried", "Root Cause", "Resolution", "Prevention"]
CLOSING = ["References", "Open Questions"]


def headings(summary):
    return [b.text for b in layout.sections(summary) if (b.kind, b.level) == ("heading", 2)]


def everything(kind):
    study, debug = sample_summary("study"), sample_summary("debug")
    both = {name: getattr(debug, name) for name in debug.model_fields_set - {"tldr"}}
    return study.model_copy(
        update=both | {"session_type": kind, "diagrams": study.diagrams + debug.diagrams}
    )


def test_empty_parts_vanish():
    assert headings(sample_summary("study")) == ["TL;DR", *STUDY, *CLOSING]
    assert headings(sample_summary("debug")) == ["TL;DR", *DEBUG]


def test_a_mixed_page_has_its_tldr_and_each_diagram_once():
    summary = everything("mixed")
    assert headings(summary) == ["TL;DR", *STUDY, *DEBUG, *CLOSING]
    drawn = [block.text for block in layout.sections(summary) if block.language == "mermaid"]
    assert drawn == [diagram.mermaid for diagram in summary.diagrams]


@pytest.mark.parametrize("kind", ["study", "debug"])
def test_every_supplied_field_is_shown_whatever_the_type(kind):
    def shown(kind):
        return sorted(span.text for span in all_spans(layout.sections(everything(kind))))

    assert [text for text in shown("mixed") if text != "Timeline"] == [
        text for text in shown(kind) if text != "Timeline"
    ]


def test_markdown_becomes_notions_own_formatting():
    text = "**a** `b` [c](https://example.com/c) __init__.py\n\n1. d\n   - e\n\n```ts\nf\n```"
    first, item, code = blocks.render(markup.blocks(text), {})
    bold, _, mono, _, link, *_ = first["paragraph"]["rich_text"]
    assert (bold["annotations"], mono["annotations"]) == ({"bold": True}, {"code": True})
    assert link["text"] == {"content": "c", "link": {"url": "https://example.com/c"}}
    assert text_of(first) == "a b c __init__.py"
    assert text_of(item["numbered_list_item"]["children"][0]) == "e"
    assert code["code"]["language"] == "typescript"


def test_html_images_and_scripts_stay_text():
    text = "<img src=x> ![a](https://example.com/a.png) [b](javascript:c()) ![[d]]"
    text += "\n\n```dataviewjs\ne\n```"
    html = MarkdownIt().render(markdown_text.render(markup.blocks(text)))
    assert "&lt;img src=x&gt;" in html
    assert not any(active in html for active in ("<img", 'href="javascript', "dataviewjs"))


@given(st.text("ab1 \n*_`[]()<>#-+.=|~&;!\\", min_size=1, max_size=30))
def test_plain_text_stays_plain_in_markdown(text):
    rendered = markdown_text.render([Block("paragraph", [Span(text)])])
    html = MarkdownIt().enable(["table", "strikethrough"]).render(rendered)
    assert unescape(re.sub("</?p>|<br />", " ", html)).split() == text.split()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("|a|b|\n|-|-|\n|`ps | grep x`|lists|", "abps | grep xlists"),
        ("|a|b|\n|-|-|\n|c|d|extra|", "|a|b|\n|-|-|\n|c|d|extra|"),
        ("404. That was the status", "404. That was the status"),
        (r"C:\Users\me\.ssh and \\host, a\*b", r"C:\Users\me\.ssh and \\host, a*b"),
        ("2*3*4", "2*3*4"),
    ],
)
def test_what_only_looks_like_markup_is_kept(text, shown):
    assert "".join(span.text for span in all_spans(markup.blocks(text))) == shown


PIECES = ["word", "🙂" * 1500, "- ", "  - ", "> ", "\n", "\n\n", "**b** " * 70, "\n- item" * 120]


@given(st.lists(st.sampled_from([*PIECES, "\n\n|a|b|\n|-|-|\n|c|d|\n"]), max_size=12).map("".join))
def test_any_markdown_fits_notion_with_no_text_lost(text):
    def texts(made):
        return "".join(text_of(block) + texts(blocks.children_of(block)) for block in made)

    parsed = [markup.opening_with(Block("callout", icon="📘"), text)]
    made = blocks.render(parsed, {})
    for batch in blocks.in_requests(made, lambda block: block):
        assert check_blocks(batch) <= 1000
    expected = "".join(span.text for span in all_spans(parsed))
    assert texts(made).replace(" | ", "") == expected.replace(" | ", "")
