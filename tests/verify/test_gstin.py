import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import SAMPLES
from tests.numbers import numbers
from verify import gstin
from verify.intake.paste import read_paste
from verify.text import grouped, rupees

with (SAMPLES / "numbers.tsv").open() as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
PUBLISHED = "27AAACR5055K1Z7 07AAACN0255D1D9 27PNEA06819B1DE 27AAICA3918J1CT 0717UNO00157UNO 9917IRL29003OSG"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["note"])
def test_numbers_as_people_type_them(case):
    items = read_paste(case["typed"].encode().decode("unicode_escape")).items
    assert " ".join(item.gstin or ("invalid" if item.fault else "blank") for item in items) == case["reading"]
    assert items[0].repair == case["note"].partition("suggest ")[2]
    assert case["note"].partition("say that this is ")[2] in items[0].fault


@pytest.mark.parametrize("number", PUBLISHED.split())
def test_published_numbers_of_every_kind_are_valid(number):
    assert gstin.is_valid(number)


@given(st.integers(0, 10**6), st.integers(0, 14), st.sampled_from(gstin.ALPHABET))
def test_one_wrong_character_is_always_caught(n, place, character):
    [number] = numbers(1, n)
    assert gstin.is_valid(number[:place] + character + number[place + 1 :]) == (number[place] == character)


@given(st.text(max_size=40), st.text(max_size=40), st.integers(0, 10**6), st.sampled_from(" ,;\t/\n"))
def test_a_valid_number_is_never_lost_among_other_text(before, after, n, gap):
    [number] = numbers(1, n)
    assert number in [item.gstin for item in read_paste(f"{before}{gap}{number}{gap}{after}").items]


def test_indian_grouping():
    assert [grouped(n) for n in (999, 1000, -240118, 12345678)] == ["999", "1,000", "-2,40,118", "1,23,45,678"]
    assert [rupees(n) for n in (24011800, -1805)] == ["₹2,40,118", "-₹18.05"]


def test_numbers_copied_without_their_spaces_or_beside_an_invoice_number():
    a, b, c = numbers(3)
    assert [item.gstin for item in read_paste(f"Zephyr Looms{a}{b}Active\n2526MUM00123A {c}").items] == [a, b, c]
