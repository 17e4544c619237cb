from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmem.search.dates import split_dates

NOW = datetime(2026, 6, 17, 15, tzinfo=UTC)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("May 8th 2023", "2023-05-08", "2023-05-09"),
        ("2025-12-31", "2025-12-31", "2026-01-01"),
        ("February 2024", "2024-02-01", "2024-03-01"),
        ("in March", "2026-03-01", "2026-04-01"),
        ("in October", "2025-10-01", "2025-11-01"),
        ("29 February", "2024-02-29", "2024-03-01"),
        ("in March last year", "2025-03-01", "2025-04-01"),
        ("去年3月", "2025-03-01", "2025-04-01"),
        ("last June", "2025-06-01", "2025-07-01"),
        ("day before yesterday", "2026-06-15", "2026-06-16"),
        ("今年", "2026-01-01", "2027-01-01"),
        ("2024年的部署", "2024-01-01", "2025-01-01"),
        ("最近三天", "2026-06-14", "2026-06-17"),
        ("2 hours ago", "2026-06-17", "2026-06-17"),
        ("48 hours ago", "2026-06-15", "2026-06-16"),
        ("上上周", "2026-06-01", "2026-06-08"),
        ("2026-03-03T09:12:00Z", "2026-03-03", "2026-03-04"),
        ("in 2024", "2024-01-01", "2025-01-01"),
        ("yesterday", "2026-06-16", "2026-06-17"),
        ("last Wednesday", "2026-06-10", "2026-06-11"),
        ("last week", "2026-06-08", "2026-06-15"),
        ("last weekend", "2026-06-13", "2026-06-15"),
        ("this month", "2026-06-01", "2026-07-01"),
        ("the past three months", "2026-03-17", "2026-06-17"),
        ("a couple of weeks ago", "2026-05-30", "2026-06-07"),
        ("last Friday, 23 January 2022", "2022-01-23", "2022-01-24"),
        ("el 3 de marzo de 2025", "2025-03-03", "2025-03-04"),
        ("la semana pasada", "2026-06-08", "2026-06-15"),
        ("上个月的部署", "2026-05-01", "2026-06-01"),
        ("2025年3月4日的部署", "2025-03-04", "2025-03-05"),
    ],
)
def test_the_likeliest_period(text, start, end):
    _, [period, *_] = split_dates(text, NOW)
    assert [moment.date().isoformat() for moment in period] == [start, end]


@pytest.mark.parametrize(
    "text", ["it may fail", "port 2024", "logs/2025-12-31", "get_today", "2025-13-45", "v1.2 march"]
)
def test_what_only_looks_like_a_date(text):
    assert split_dates(text, NOW) == (text, [])


def test_the_date_is_taken_out_of_the_text():
    assert split_dates("the outage last week, again", NOW)[0] == "the outage  , again"


@given(st.lists(st.sampled_from(["999", "0", "years", "ago", "ſep", "in", "31", "月", "past"])))
def test_no_text_is_an_error(words):
    assert all(start <= end for start, end in split_dates(" ".join(words), NOW)[1])


@pytest.mark.parametrize(
    "text",
    [
        "twenty two days ago",
        "十五天前",
        "test 3 may fail",
        "today()",
        "errors in 2000 rows",
        "附近三天的酒店",
    ],
)
def test_no_date_is_better_than_a_wrong_one(text):
    assert split_dates(text, NOW) == (text, [])
