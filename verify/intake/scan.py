"""Finds where in a text the GST numbers are, valid or mistyped, whatever stands between and inside them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from verify import gstin
from verify.intake import likeness

LABEL = re.compile(r"\bGST\s*(?:IN|N(?!O|UM))?(?:\s*/\s*UIN)?\s*(?:NUMBER|NO)?(?![A-Z]{2})")
GAP_AND_WORD = re.compile(r"([^0-9A-Z]*)([0-9A-Z]+|$)")
# What may stand inside one number: "27 ZZZCA1001Z 1ZN", "27-ZZZCA1001Z-1-Z-N", or one stray symbol.
INNER_GAP = re.compile(r" {0,2}[-–—_/]? {0,2}|[^\s,;|()]")
GLUED = re.compile(f"(?=({gstin.USUAL.pattern}))")  # copying from a PDF can lose the spaces around a number
# Cheap to test, and true of the start of every number, however mistyped.
HINT = re.compile(r"(?=.*[0-9])(?=.{0,6}[A-Z]).{3,9}[0-9OILSBZ]{2}|[0-9]{4}[A-Z][0-9]Z")
AFTER_LABEL = ";\0"  # stands for a label: it parts words, and marks the next one


class Word(NamedTuple):
    text: str
    joins: bool  # whether it may continue the word before it
    labelled: bool = False


class Span(NamedTuple):
    rank: int
    size: int  # in words
    start: int


class Found(NamedTuple):
    numbers: list[str]  # in upper case, with no separators
    other_words: int


def plain(text: str) -> str:
    """Upper case, without the invisible and full-width characters that copying brings along."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return text.upper()


def scan(text: str) -> Found:
    """Every valid number in the text, and everything that was evidently meant as one, in order."""
    words = list(words_of(plain(text)))
    numbers: dict[int, str] = {}  # by the index of its first word
    free = set(range(len(words)))
    for span in sorted(spans(words)):  # the likeliest first, so that it keeps its words
        places = range(span.start, span.start + span.size)
        if free.issuperset(places):
            free.difference_update(places)
            numbers[span.start] = "".join(words[place].text for place in places)
    pans = listed_pans(words, free, list(numbers.values()))
    numbers |= pans
    return Found([numbers[start] for start in sorted(numbers)], len(free) - len(pans))


def words_of(text: str) -> Iterator[Word]:
    for gap, word in GAP_AND_WORD.findall(LABEL.sub(mark_label, text)):
        if len(word) > likeness.LONGEST:
            yield from (Word(piece, joins=False) for piece in unglued(word) if piece)
        elif word:
            yield Word(word, INNER_GAP.fullmatch(gap) is not None, AFTER_LABEL in gap)


def mark_label(label: re.Match[str]) -> str:
    # After a bare "GST" may come an amount or an invoice number.
    return ";" if label[0].strip() == "GST" else AFTER_LABEL


def unglued(word: str) -> Iterator[str]:
    """A long word, cut on both sides of each number in it."""
    done = 0
    for match in GLUED.finditer(word):
        number = match[1]
        if match.start() >= done and (gstin.is_valid(number) or number[13] == "Z"):
            yield word[done : match.start()]
            yield number
            done = match.start() + len(number)
    yield word[done:]


def spans(words: list[Word]) -> Iterator[Span]:
    """Each run of words that could be one number. They may overlap."""
    for start, first in enumerate(words):
        if len(first.text) == 15 and gstin.is_valid(first.text):
            yield Span(likeness.USUAL_AND_VALID, 1, start)
            continue
        if first.labelled and len(first.text) >= likeness.SHORTEST and not first.text.isalpha():
            yield Span(likeness.PIECE + 1, 1, start)
        run = joinable(words, start)
        if not HINT.match("".join(run)):
            continue
        length = 0
        for size, word in enumerate(run, 1):
            length += len(word)
            if length >= likeness.SHORTEST and (rank := likeness.rank(run[:size])) is not None:
                yield Span(rank, size, start)


def joinable(words: list[Word], start: int) -> list[str]:
    """The words from `start` on that only inner gaps part, as far as one number could reach."""
    run: list[str] = []
    length = 0
    for word in words[start : start + likeness.LONGEST]:
        length += len(word.text)
        if length > likeness.LONGEST or (run and not word.joins):
            break
        run.append(word.text)
    return run


def listed_pans(words: list[Word], free: set[int], numbers: list[str]) -> dict[int, str]:
    """The PANs that stand in a list where a GSTIN should. One that is called a PAN, or is a number's own, does not."""
    if not numbers or (len(numbers) == 1 and len(free) > 1):  # no list, but one supplier's details
        return {}
    own = {number[2:12] for number in numbers}
    pans = {}
    for place in free:
        text = words[place].text
        called_pan = any(word.text == "PAN" for word in words[max(0, place - 2) : place])
        if re.fullmatch(gstin.PAN, text) and text not in own and not called_pan:
            pans[place] = text
    return pans
