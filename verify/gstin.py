"""What a GST number is: its shapes, its check character, what it encodes, and likely repairs."""

import re
from collections.abc import Iterator
from itertools import combinations

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
VALUE = bytes.maketrans(ALPHABET.encode(), bytes(range(36)))
DOUBLED = bytes.maketrans(ALPHABET.encode(), bytes(sum(divmod(2 * value, 36)) for value in range(36)))
AS_DIGITS = str.maketrans("OILSBZ", "011582")  # L, because a small l passes for 1
AS_LETTERS = str.maketrans("01582", "OISBZ")
LOOK_ALIKE = {chr(typed): chr(meant) for typed, meant in (AS_DIGITS | AS_LETTERS).items()}

PAN = "[A-Z]{5}[0-9]{4}[A-Z]"
TAN = "[A-Z]{4}[0-9]{5}[A-Z]"
SERIAL = "[0-9]{2}[A-Z]{3}[0-9]{5}"  # year, country or body, number
# An unusual 14th character or state code is looked up all the same...
SHAPE = re.compile(f"[0-9]{{2}}(?:(?:{PAN}|{TAN})[1-9A-Z]|{SERIAL}[A-Z])[0-9A-Z]{{2}}")
# ...but a repair is offered only in a form that is known to be issued.
USUAL = re.compile(f"[0-9]{{2}}(?:{PAN}[1-9A-Z][ZDC]|{TAN}[1-9A-Z]D|{SERIAL}(?:UN|ON|NR|OS))[0-9A-Z]")

REGULAR, TDS, TCS, UN_BODY = "Regular", "TDS deductor", "TCS collector", "UN body or embassy"
SERIAL_KINDS = {"NR": "Non-resident", "OS": "Overseas online services", "ON": "Other notified person"}

STATES = dict(
    enumerate(
        [
            *("Jammu and Kashmir", "Himachal Pradesh", "Punjab", "Chandigarh", "Uttarakhand", "Haryana"),
            *("Delhi", "Rajasthan", "Uttar Pradesh", "Bihar", "Sikkim", "Arunachal Pradesh", "Nagaland"),
            *("Manipur", "Mizoram", "Tripura", "Meghalaya", "Assam", "West Bengal", "Jharkhand", "Odisha"),
            *("Chhattisgarh", "Madhya Pradesh", "Gujarat", "Daman and Diu"),
            *("Dadra and Nagar Haveli and Daman and Diu", "Maharashtra", "Andhra Pradesh (undivided)"),
            *("Karnataka", "Goa", "Lakshadweep", "Kerala", "Tamil Nadu", "Puducherry"),
            *("Andaman and Nicobar Islands", "Telangana", "Andhra Pradesh", "Ladakh"),
        ],
        start=1,
    )
) | {96: "Other country", 97: "Other territory", 99: "Centre jurisdiction"}


def check_character(body: str) -> str:
    """Luhn mod 36 over the first 14 characters."""
    letters = body.encode()
    total = sum(letters[0:14:2].translate(VALUE) + letters[1:14:2].translate(DOUBLED))
    return ALPHABET[-total % 36]


def is_valid(text: str) -> bool:
    return SHAPE.fullmatch(text) is not None and text[14] == check_character(text)


def pan_of(gstin: str) -> str:
    return gstin[2:12] if re.fullmatch(PAN, gstin[2:12]) else ""


def state_of(gstin: str) -> str:
    return STATES.get(int(gstin[:2]), "")


def kind_of(gstin: str) -> str:
    if gstin[2].isdigit():
        return SERIAL_KINDS.get(gstin[12:14], UN_BODY)
    return {"D": TDS, "C": TCS}.get(gstin[13], REGULAR)


def fault(text: str) -> str:
    """Why `text`, in upper case with no separators, is not a GSTIN."""
    if re.fullmatch(PAN, text):
        return "This is a PAN, not a GSTIN. A GSTIN has two digits before the PAN and three characters after."
    if not any(character.isdigit() for character in text):
        return "There is no GSTIN in this text."
    if len(text) != 15:
        return f"A GSTIN has 15 characters; this has {len(text)}."
    if text.startswith("88"):
        return "This is a transporter ID, not a GSTIN."
    if not SHAPE.fullmatch(text):
        return "Its letters and digits are not in the order of a GSTIN."
    return "The check character does not match, so something was mistyped."


def as_regular(text: str) -> str:
    """`text` with each look-alike turned into the digit or letter that a regular GSTIN has in its place."""
    return (
        text[:2].translate(AS_DIGITS)
        + text[2:7].translate(AS_LETTERS)
        + text[7:11].translate(AS_DIGITS)
        + text[11:12].translate(AS_LETTERS)
        + text[12:13].translate(AS_DIGITS)
        + text[13:14].translate(AS_LETTERS)
        + text[14:]
    )


def guesses(text: str) -> Iterator[str]:
    """`text` with look-alikes swapped, the fewest swaps first."""
    places = [place for place, character in enumerate(text) if character in LOOK_ALIKE]
    for count in range(3):
        for swapped in combinations(places, count):
            characters = list(text)
            for place in swapped:
                characters[place] = LOOK_ALIKE[text[place]]
            yield "".join(characters)
    # Whoever types l for 1 may do so every time. Only the check character can be either.
    regular = as_regular(text)
    yield regular
    yield regular[:14] + LOOK_ALIKE.get(text[14], text[14])


def repair(text: str) -> str:
    """The valid number that was most likely meant, or "". It is only ever offered, never applied."""
    if len(text) == 14:
        text = "0" + text  # a spreadsheet ate the leading zero
    if len(text) != 15 or text.startswith("88"):
        return ""
    for guess in guesses(text):
        if USUAL.fullmatch(guess) and is_valid(guess):
            return guess
    return ""
