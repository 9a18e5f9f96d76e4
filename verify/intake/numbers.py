"""Finds the GST numbers in a line or a cell, however they were typed."""

import re
import unicodedata
from collections.abc import Iterator

from verify import gstin
from verify.intake.items import MAX_LINE, Item, too_long
from verify.text import one_line

INPUT_LIMIT = 300
LABEL = re.compile(r"\bGST\s*(?:IN|N(?!O|UM))?(?:\s*/\s*UIN)?\s*(?:NUMBER|NO)?(?![A-Z]{2})")
WORD = re.compile(r"([0-9A-Z]+)([^0-9A-Z]*)")
# What may stand inside one number: "27 ZZZCA1001Z 1ZN", "27-ZZZCA1001Z-1-Z-N".
INNER_GAP = re.compile(r" {0,2}[-–—_/]? {0,2}|\.")
# Near enough to a GSTIN to be a mistyped one, and unlike an invoice or account number.
ATTEMPT = re.compile(r"(?=.{12,18}$)(?=.?[0-9]).{1,4}[A-Z]{3}.{0,2}[0-9OIS]{3}.*[A-Z].*")
NEAR_MISS = re.compile(r".{1,3}[A-Z]{4}")
HINT = re.compile(r"[A-Za-z]{3}.{0,5}[0-9OIS]{3}")  # cheap to test, and true of every number and attempt
GLUED = re.compile(f"(?=({gstin.USUAL.pattern}))")  # copying from a PDF can lose the spaces around it
NO_NUMBER = re.compile(
    "|0|NA|NIL|NULL|NONE|NO|URP|URD|(UN|NOT|NON)REG(D|ISTERED)?(DEALER|PERSON|SUPPLIER|VENDOR|PARTY)?"
    "|NOT(APPLICABLE|AVAILABLE|PROVIDED)|IMPORTS?|OVERSEAS|EXEMPT(ED)?|CONSUMER|CASH"
)


def plain(text: str) -> str:
    """Upper case, without the invisible and full-width characters that copying brings along."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return text.upper()


def candidates(text: str) -> Iterator[str]:
    """Every valid number in the text, and everything that was evidently meant as one, in order."""
    words = WORD.findall(LABEL.sub(",", plain(text)))
    start = 0
    while start < len(words):
        joined, end = words[start][0], start + 1
        while len(joined) < 15 and end < len(words) and INNER_GAP.fullmatch(words[end - 1][1]):
            joined, end = joined + words[end][0], end + 1
        if gstin.is_valid(joined):
            yield joined
        elif ATTEMPT.fullmatch(words[start][0]):
            yield words[start][0]
            end = start + 1
        elif gstin.USUAL.fullmatch(joined):
            yield joined
        else:
            yield from filter(gstin.is_valid, GLUED.findall(words[start][0]) if len(words[start][0]) > 18 else ())
            end = start + 1
        start = end


def holds_number(cell: object) -> bool:
    """Whether a cell has a GSTIN in it, valid or mistyped."""
    if not isinstance(cell, str) or len(cell) < 12 or not HINT.search(cell if cell.isascii() else plain(cell)):
        return False
    return gstin.is_valid(cell) or next(candidates(cell[:2000]), None) is not None


def read_numbers(text: str) -> list[Item]:
    """At least one item: valid, invalid with the reason, or blank."""
    if gstin.is_valid(text):
        return [Item(text, text)]
    if len(text) > MAX_LINE:
        raise too_long()
    typed = one_line(text, INPUT_LIMIT)
    found = list(candidates(text))
    if len(found) > 1 and any(map(gstin.is_valid, found)):  # beside one, an invoice number is no attempt
        found = [one for one in found if gstin.is_valid(one) or gstin.repair(one) or NEAR_MISS.match(one)]
    if found:
        return [item_for(typed if len(found) == 1 else number, number) for number in found]
    unlabelled = LABEL.sub("", plain(text))
    columns = ["".join(filter(str.isalnum, column)) for column in unlabelled.split("\t")]
    if all(NO_NUMBER.fullmatch(column) for column in columns) or {"NA", "URP"} & set(columns):
        return [Item(typed)]
    pan = re.search(rf"\b{gstin.PAN}\b", unlabelled)
    whole = "".join(columns)
    if len(whole) > 18 and not whole[0].isdigit() and not pan:
        return [Item(typed, fault="There is no GSTIN in this text.")]
    return [item_for(typed, pan[0] if pan and not whole[0].isdigit() else whole)]


def item_for(typed: str, number: str) -> Item:
    if gstin.is_valid(number):
        return Item(typed, number)
    return Item(typed, fault=gstin.fault(number), repair=gstin.repair(number))
