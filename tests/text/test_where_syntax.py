"""The conditions of `--where`: how they are read, and which values meet them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosscut import CrosscutError
from crosscut.text.field_values import date_readings, number_readings
from crosscut.text.where_syntax import parse_where, quoted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("series=sport date>=2018", [("series", "=", "sport", False), ("date", ">=", "2018", False)]),
        (" Series = Sport  AND date >= 2018 ", [("series", "=", "Sport", False), ("date", ">=", "2018", False)]),
        ('"Broadcast Date"<2018', [("broadcast_date", "<", "2018", False)]),
        ("series='Making It Here'", [("series", "=", "Making It Here", False)]),
        ("series=“Making It”", [("series", "=", "Making It", False)]),
        ('title="the ""big"" one"', [("title", "=", 'the "big" one', False)]),
        ("presenter=O'Brien id!=a=b", [("presenter", "=", "O'Brien", False), ("id", "=", "a=b", True)]),
        ("title contains rez title!~x", [("title", "~", "rez", False), ("title", "~", "x", True)]),
        ("has:rights lacks date", [("rights", "has", "", False), ("date", "has", "", True)]),
        ("", []),
    ],
)
def test_conditions_are_read_as_people_type_them(text, expected):
    assert [(one.field, one.operator, one.value, one.is_negated) for one in parse_where(text)] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sport", "not a condition: write one such as"),
        ("series=Making It", "put quotes around a value with spaces"),
        ('series="Making It', "closing quote"),
        ("series= date>2018", "needs one operator and then a value"),
        ('series=""', "write lacks:series"),
        ("series=a or series=b", "cannot be joined by or"),
        ("date>soon", "needs a number, or a date"),
        ("date>2018-02-30", "needs a number, or a date"),
        ("date>01/02/2024", "write 2024-01-02 or 2024-02-01"),
        ("date=2019..2018", "write 2018..2019"),
        ("date=2018..2019-13", "needs a number, or a date"),
        ("series=sport|", "needs one operator and then a value"),
        ("a=b " * 600, "at most 2,000 characters"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(CrosscutError, match=message):
        parse_where(text)


@pytest.mark.parametrize(
    ("condition", "value", "result"),
    [
        ("x=STRASSE", "Straße", True),
        ("x=sport", "sports", False),
        ("x~PORT", "sports", True),
        ("x>=2018", "2018-01-01", True),
        ("x>2018", "2018-12-31", False),
        ("x<=2018", "2018-12-31 23:10", True),
        ("x=2018", "2018-06-25", True),
        ("x=2018-06", "2018-07-01", False),
        ("x<25/06/2018", "2018-06-24", True),
        ("x>=20180625", "2018-06-24", False),
        ("x>=2018-06", "2019", True),
        ("x>=2018-06", "2018", None),
        ("x=2018-06-25", "2018", None),
        ("x>=2018-01-01", "2018", True),
        ("x<=2018-12-31", "2018", True),
        ("x>=2018", "unknown", None),
        ("x>9", "10", True),
        ("x>=1,200", "1199.5", False),
        ("x=1,5", "1.50", True),
        ("x>-2", "-1", True),
        ("x=7", "007", False),
        ("x=007", "7", False),
        ("x=007", "007", True),
        ("x>5", "007", True),
        ("x=12345678901234567890", "12345678901234567891", False),
        ("x>10:00", "0:58:22", True),
        ("x<10:00", "599", True),
        ("x>1:30", "00:01:10:00", False),
        ("x>1:30", "00:01:30;01", True),
        ("x<00:01:10:10", "00:01:10:09", True),
        ("x>70.2", "00:01:10:12", None),
        ("x~cote", "Côte d'Ivoire", True),
        ("x=2018..2019", "2019-12-31", True),
        ("x=2018..2019", "2020-01-01", False),
        ("x=2018-06..2018", "2018-07-01", True),
        ("x=2018..2019", "c. 1998", None),
        ("x=1:00..1:30", "00:01:10:00", True),
        ("x=..5", "4.5", True),
        ("x=5..", "4.5", False),
        ("x='1..5'", "3", False),
        ("x=wait..", "Wait..", True),
    ],
)
def test_dates_and_numbers_compare_as_such(condition, value, result):
    assert parse_where(condition)[0].test(value) is result


@given(st.text("a1.| =<~!:\"'“”‘’\n\\", min_size=1).map(str.strip).filter(bool))
def test_any_value_can_be_quoted(value):
    assert [one.value for one in parse_where(f"x={quoted(value)} y=1")] == [value, "1"]


@given(st.text("ab1| =!<>~:\"'-/.,²٣", max_size=12), st.text("a1-:.,²E+", max_size=8))
def test_any_text_is_read_or_refused(text, value):
    try:
        conditions = parse_where("x" + text)
    except CrosscutError:
        return
    assert all(one.test(value) in (True, False, None) for one in conditions)


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_a_date_is_read_back_from_each_way_of_writing_it(day):
    forms = {"%d/%m/%Y": "dmy", "%m-%d-%Y 00:00": "mdy", "%Y.%m.%d": "dmy", "%d %b %Y": "mdy", "%A, %B %d, %Y": "ymd"}
    assert {date_readings(day.strftime(form))[order] for form, order in forms.items()} == {day.isoformat()}


@given(st.integers(-(10**12), 10**12))
def test_a_number_is_read_back_with_either_decimal_mark(whole):
    english = f"{whole:,}.25"
    assert number_readings(english) == {"point": f"{whole}.25"}
    assert number_readings(english.translate(str.maketrans(",.", ".,"))) == {"comma": f"{whole}.25"}
