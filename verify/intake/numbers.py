"""A line or a cell -> its items: valid, invalid with the reason, or blank."""

import re
from typing import NamedTuple

from verify import gstin
from verify.intake.items import MAX_LINE, Item, too_long
from verify.intake.likeness import SHORTEST
from verify.intake.scan import LABEL, plain, scan
from verify.text import one_line

INPUT_LIMIT = 300
PASSED_OVER = "word with letters and digits, not taken for a GSTIN"
LETTER = re.compile(r"[^\W\d_]")
DIGIT = re.compile(r"\d")
# "1.", "12)", "(4)", "3 ". Two digits and a space could be a state code, so they stay before a PAN's letters.
LIST_NUMBER = re.compile(r"^\s*\(?(?![0-9]{2}[ -]+[A-Z]{5}\b)[0-9]{1,4}(?:\)|\.(?![0-9]+$)|\s)")
NO_NUMBER = re.compile(
    "|0|NA|NIL|NULL|NONE|NO|URP|URD|(UN|NOT|NON)REG(D|ISTERED)?(DEALER|PERSON|SUPPLIER|VENDOR|PARTY)?"
    "|NOT(APPLICABLE|AVAILABLE|PROVIDED)|IMPORTS?|OVERSEAS|EXEMPT(ED)?|CONSUMER|CASH"
)


class Reading(NamedTuple):
    items: list[Item]  # one for each GSTIN, valid or mistyped; there may be none
    passed_over: int = 0  # other words with letters and digits: any could be a GSTIN, mistyped past recognition
    plain_words: int = 0


def has_letter_and_digit(text: str) -> bool:
    return bool(DIGIT.search(text) and LETTER.search(text))


def holds_number(cell: object) -> bool:
    """Whether a cell has a GSTIN in it, valid or mistyped. A label proves nothing, since the cell may be a remark."""
    if not isinstance(cell, str) or len(cell) < SHORTEST or not has_letter_and_digit(cell):
        return False
    return gstin.is_valid(cell) or bool(scan(cell[:2000], trust_labels=False).numbers)


def holds_only_numbers(cell: str) -> bool:
    return holds_number(cell) and not scan(cell[:2000]).other_words


def read_text(text: str, trust_labels: bool = True) -> Reading:
    if gstin.is_valid(text):
        return Reading([Item(text, text)])
    if len(text) > MAX_LINE:
        raise too_long()
    if not has_letter_and_digit(text):
        return Reading([])
    if gstin.is_valid(tidy := text.strip().upper()):
        return Reading([Item(text.strip(), tidy)])
    numbers, other_words = scan(text, trust_labels)
    if len(numbers) == 1:
        items = [item_for(one_line(text, INPUT_LIMIT), numbers[0])]
    else:
        items = [item_for(number, number) for number in numbers]
    passed_over = sum(map(has_letter_and_digit, other_words))
    return Reading(items, passed_over, len(other_words) - passed_over)


def find_numbers(text: str, trust_labels: bool = True) -> list[Item]:
    """An item for each GSTIN in the text, valid or mistyped. There may be none."""
    return read_text(text, trust_labels).items


def read_numbers(text: str) -> list[Item]:
    """At least one item, for a text that stands where a GSTIN should."""
    return find_numbers(text) or [without_number(text)]


def without_number(text: str) -> Item:
    """Blank if the text says that there is no number, and otherwise invalid."""
    typed = one_line(text, INPUT_LIMIT)
    unlabelled = LABEL.sub("", LIST_NUMBER.sub("", plain(text)))
    whole = "".join(filter(str.isalnum, unlabelled))
    if NO_NUMBER.fullmatch(whole):
        return Item(typed)
    if not whole[0].isdigit():
        if pan := re.search(rf"\b{gstin.PAN}\b", unlabelled):
            return item_for(typed, pan[0])
        if len(whole) > 18:
            return Item(typed, fault="There is no GSTIN in this text.")
    return item_for(typed, whole)


def item_for(typed: str, number: str) -> Item:
    if gstin.is_valid(number):
        return Item(typed, number)
    return Item(typed, fault=gstin.fault(number), repair=gstin.repair(number))
