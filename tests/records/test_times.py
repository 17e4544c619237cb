from datetime import UTC, datetime

import pytest

from chatmem.records.times import parse_time

SPELLINGS = [
    "2026-03-04T09:00:00Z",
    "2026-03-04t09:00:00z",
    "2026-03-04 10:00:00+01:00",
    "2026-03-04 09:00",
    "2026/03/04 09:00:00",
    "4 March 2026 09:00",
    "Mar 4, 2026, 9:00:00\u202fAM UTC",
    "Wed, 04 Mar 2026 09:00:00 GMT",
    "Wed Mar 04 2026 11:00:00 GMT+0200 (Eastern European Time)",
    1772614800,
    1772614800000,
    "1772614800",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_moment(spelling):
    assert parse_time(spelling) == datetime(2026, 3, 4, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "unclear",
    [
        "03/04/2026",
        "March 4",
        "09:00",
        "4 March 2026 09:00 IST",
        "soon",
        46085,
        1e300,
        float("nan"),
        True,
    ],
)
def test_what_is_unclear_is_refused_with_the_cure(unclear):
    with pytest.raises(ValueError, match="write it like"):
        parse_time(unclear)
