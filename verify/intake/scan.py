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
# Cheap to test, and true of the start of every number that `likeness.rank` accepts.
HINT = re.compile(r"(?=.*[0-9])(?=.{0,6}[A-Z]).{3,9}[0-9OILSBZ]{2}|[0-9]{4}[A-Z][0-9]Z")
PARTING = re.compile(r"[\s,;|]")  # what ends a code such as "INV/26-27/001"
ORDINARY_WORD = re.compile("[A-Z]{6,}[0-9]*")  # as in "GSTIN verified2026"
AFTER_LABEL = ";\0"  # stands for a label: it parts words, and marks the next one


class Word(NamedTuple):
    text: str
    joins: bool  # whether it may continue the word before it
    labelled: bool = False
    attached: bool = False  # only symbols stand between it and the word before it


class Span(NamedTuple):
    rank: int
    size: int  # in words
    start: int


class Found(NamedTuple):
    numbers: list[str]  # in upper case, with no separators
    other_words: list[str]


def plain(text: str) -> str:
    """Upper case, without the invisible and full-width characters that copying brings along."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return text.upper()


def scan(text: str, trust_labels: bool = True) -> Found:
    """Every valid number in the text, and everything that was evidently meant as one, in order.

    With `trust_labels`, any code after "GSTIN" was meant as one.
    """
    words = list(words_of(plain(text)))
    numbers: dict[int, str] = {}  # by the index of its first word
    free = set(range(len(words)))
    for span in sorted(spans(words, trust_labels)):  # the likeliest first, so that it keeps its words
        places = range(span.start, span.start + span.size)
        if free.issuperset(places):
            free.difference_update(places)
            numbers[span.start] = "".join(words[place].text for place in places)
    pieces = listed_pieces(words, free, list(numbers.values()))
    numbers |= pieces
    free.difference_update(pieces)
    return Found([numbers[start] for start in sorted(numbers)], other_words(words, free))


def other_words(words: list[Word], free: set[int]) -> list[str]:
    """The words that are in no number. The parts of "INV/26-27/001" make one."""
    others: list[list[str]] = []
    for place in sorted(free):
        word = words[place]
        if word.attached and place - 1 in free:
            others[-1].append(word.text)
        else:
            others.append([word.text])
    return ["".join(parts) for parts in others]


def words_of(text: str) -> Iterator[Word]:
    for gap, word in GAP_AND_WORD.findall(LABEL.sub(mark_label, text)):
        if len(word) > likeness.LONGEST:
            yield from (Word(piece, joins=False) for piece in unglued(word) if piece)
        elif word:
            joins = INNER_GAP.fullmatch(gap) is not None
            yield Word(word, joins, labelled=AFTER_LABEL in gap, attached=not PARTING.search(gap))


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


def spans(words: list[Word], trust_labels: bool) -> Iterator[Span]:
    """Each run of words that could be one number. They may overlap."""
    for start, first in enumerate(words):
        if len(first.text) == 15 and gstin.is_valid(first.text):
            yield Span(likeness.USUAL_AND_VALID, 1, start)
            continue
        if likeness.is_rough_attempt(first.text) or (trust_labels and is_labelled_code(first)):
            yield Span(likeness.PIECE + 1, 1, start)
        run = joinable(words, start)
        if not HINT.match("".join(run)):
            continue
        length = 0
        for size, word in enumerate(run, 1):
            length += len(word)
            if length >= likeness.SHORTEST and (rank := likeness.rank(run[:size])) is not None:
                yield Span(rank, size, start)


def is_labelled_code(word: Word) -> bool:
    return word.labelled and len(word.text) >= likeness.SHORTEST and not ORDINARY_WORD.fullmatch(word.text)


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


def listed_pieces(words: list[Word], free: set[int], numbers: list[str]) -> dict[int, str]:
    """The PANs, and the bare beginnings of numbers, that stand in a list where a GSTIN should.

    A PAN that is called one, or is a number's own, does not.
    """
    if not numbers or (len(numbers) == 1 and len(free) > 1):  # no list, but one supplier's details
        return {}
    own = {number[2:12] for number in numbers}
    pieces = {}
    for place in free:
        text = words[place].text
        called_pan = any(word.text == "PAN" for word in words[max(0, place - 2) : place])
        stray_pan = re.fullmatch(gstin.PAN, text) and text not in own and not called_pan
        if stray_pan or likeness.BEGINNING.fullmatch(text):
            pieces[place] = text
    return pieces
