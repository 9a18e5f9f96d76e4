"""Text from outside, made safe to store; and numbers, written as India groups them."""

import re

# What PostgreSQL, UTF-8 or XML cannot hold.
UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("", text)


def one_line(text: str, limit: int) -> str:
    return " ".join(storable(text[: limit * 4]).split())[:limit]


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else None


def grouped(number: int) -> str:
    """2,40,118"""
    return re.sub(r"(\d)(?=(\d\d)*\d{3}$)", r"\1,", str(number))


def rupees(paise: int) -> str:
    whole, fraction = divmod(abs(paise), 100)
    return f"{'-' if paise < 0 else ''}₹{grouped(whole)}" + (f".{fraction:02}" if fraction else "")


def counted(count: int, noun: str) -> str:
    return f"{grouped(count)} {noun}{'' if count == 1 else 's'}"
