"""Whether the name in the books can be the registered one. In doubt it can: false alarms cost trust."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

FORMAL = {"MS", "MESSRS", "THE", "AND", "OF", "PVT", "PRIVATE", "P", "LTD", "LIMITED", "LLP", "CO", "COMPANY"}
FORMAL |= {"OPC", "INC", "CORP", "MR", "MRS", "SMT", "PROP"}
# Shared by thousands of unrelated firms, so sharing them proves nothing.
COMMON = {"ENTERPRISE", "ENTERPRISES", "TRADERS", "TRADING", "INDUSTRIES", "INDIA", "SONS", "BROTHERS", "BROS"}
COMMON |= {"AGENCY", "AGENCIES", "ASSOCIATES", "CORPORATION", "SERVICES", "SOLUTIONS", "SHREE", "SHRI", "SRI"}
BRANCH = re.compile(r"\s[-–—]\s.*|\s*[(\[].*")


def words(name: str) -> list[str]:
    plain = re.sub(r"\bM/S\b|['’]", "", name.upper())
    return [word for word in re.findall(r"[A-Z0-9]+", plain) if word not in FORMAL]


def same(one: str, other: str) -> bool:
    return words(one) == words(other)


def alike(ours: list[str], theirs: list[str]) -> bool:
    if not ours or not theirs:
        return False
    initials = "".join(word[0] for word in theirs)
    if len(initials) > 1 and "".join(ours) in (initials, initials + "L", initials + "PL"):
        return True
    ours, theirs = ([word for word in name if word not in COMMON] or name for name in (ours, theirs))
    return (
        fuzz.token_set_ratio(" ".join(ours), " ".join(theirs)) >= 78 or fuzz.ratio("".join(ours), "".join(theirs)) >= 80
    )


@lru_cache(maxsize=8192)
def plainly_differs(in_books: str, legal_name: str, trade_name: str) -> bool:
    if not any(word.isalpha() for word in words(in_books)):  # another script, or only a vendor code
        return False
    spellings = (words(BRANCH.sub("", in_books)), words(in_books))
    return not any(alike(ours, words(theirs)) for theirs in (legal_name, trade_name) for ours in spellings)
