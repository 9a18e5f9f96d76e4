"""Whether some characters were meant as a GSTIN, judged by how few edits would give them its shape.

The allowances are wide enough for slips of the hand, and too narrow for invoice numbers, dates and amounts.
"""

import calendar
import re
import string

from rapidfuzz.distance import OSA

from verify import gstin

SHORTEST = 8
LONGEST = 18
MOST_SLIPS = 3
NEARLY_WHOLE = 15 - MOST_SLIPS  # characters

# A shape has 9 for each digit and A for each letter. The check character can be either.
TO_SHAPE = str.maketrans(string.digits + string.ascii_uppercase, "9" * 10 + "A" * 26)
REGULAR = "99AAAAA9999A9A"
SERIAL = "9999AAA99999AA"
# Nearly every GSTIN ends like "A1Z5", and hardly anything else does.
REGULAR_ENDING = re.compile(r"(?:[A-Z][0-9]|[0-9OIL].[IL])Z.{0,2}$|[0-9][A-Z]?Z.$")
SERIAL_ENDING = re.compile(r"[0-9](?:UN|ON|NR|OS).?$")
# A state code and a PAN's letters. The fourth of them says what its holder is, so it is one of few.
BEGINNING = re.compile("[0-9]{2}[A-Z]{3}[ABCFGHJLPT][A-Z]")
# One end of a number.
FRAGMENT = re.compile(
    rf"{BEGINNING.pattern}[0-9]{{1,4}}|[0-9]{{1,2}}{gstin.PAN}[0-9]?|[A-Z]{{0,5}}[0-9]{{4}}[A-Z][0-9]Z."
)
# Invoice numbers and bank references end like this, and a GSTIN does not.
RUNNING_NUMBER = re.compile("[0-9]{3}$")
# "12 March 2026 A1" has the very shape of a GSTIN.
MONTHS = {name.upper() for name in calendar.month_name[1:]}

# Ranks, beside the counts of edits: of two readings of the same characters, the lower wins.
USUAL_AND_VALID = -2
VALID = -1
NO_ENDING = 3  # added to the edits, since such a reading may have run on into the next number
PIECE = 10


def rank(words: list[str]) -> int | None:
    """How far these words, read as one, are from a GSTIN. None if they were not meant as one."""
    text = "".join(words)
    valid = gstin.is_valid(text)
    if valid and gstin.USUAL.fullmatch(text):
        return USUAL_AND_VALID
    if len(words) > 1 and not belong_together(words):
        return None
    if valid:
        # A number that was cut short, with "and" after it, passes the check once in 36 times.
        return VALID if len(words) == 1 or text[12].isdigit() else None
    regular = gstin.as_regular(text)
    if gstin.USUAL.fullmatch(regular):  # at worst, look-alikes and the check character are wrong
        return 0
    # Plain words and figures fall into this shape by chance: "10 boxes 1200 Rs".
    prose = len(words) > 1 and all(word.isalpha() or word.isdigit() for word in words)
    usual_ending = REGULAR_ENDING.search(text) is not None
    allowed = 1
    if usual_ending:
        allowed += 2
    if prose:
        allowed -= 1
    needed = edits(text, regular)
    if needed <= allowed:
        return needed if usual_ending else needed + NO_ENDING
    if not prose and FRAGMENT.fullmatch(text):
        return PIECE
    return None


def is_rough_attempt(word: str) -> bool:
    """One unbroken word of about the right length is seldom anything else, so it is allowed more slips."""
    if not NEARLY_WHOLE <= len(word) <= LONGEST or RUNNING_NUMBER.search(word):
        return False
    if BEGINNING.match(word):
        return True
    return edits(word, gstin.as_regular(word)) <= MOST_SLIPS


def belong_together(words: list[str]) -> bool:
    lengths = list(map(len, words))
    if lengths[0] == 1 and words[0].isdigit():  # a list number
        return False
    if max(lengths) >= 13:  # so long a word lacks a state code at most; anything else beside it is not its own
        return lengths == [2, 13] and words[0].isdigit()
    return sum(lengths) > 10 and MONTHS.isdisjoint(words)


def edits(text: str, regular: str) -> int:
    """The characters to add, drop, change or swap. Look-alikes count as one edit between them."""
    fewest = min(distance(text, REGULAR), distance(regular, REGULAR) + 1)
    if SERIAL_ENDING.search(text):
        return min(fewest, distance(text, SERIAL))
    return fewest


def distance(text: str, shape: str) -> int:
    typed = text.translate(TO_SHAPE)
    return OSA.distance(typed, shape + typed[-1])
