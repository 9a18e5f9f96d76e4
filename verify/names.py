"""Whether the name in the books can be the registered one. In doubt it can: false alarms cost trust."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

FORMAL = {"MS", "MESSRS", "THE", "AND", "OF", "PVT", "PRIVATE", "P", "LTD", "LIMITED", "LLP", "CO", "COMPANY"}
FORMAL |= {"OPC", "INC", "CORP", "MR", "MRS", "SMT", "PROP"}
# Shared by thousands of unrelated firms, so sharing them proves nothing.
COMMON = set(
    """AGENCIES AGENCY ASSOCIATES AUTO BROS BROTHERS BUILDERS CHEMICALS CONSTRUCTION CONSTRUCTIONS CONSULTANTS
    CORPORATION DISTRIBUTORS ELECTRICALS ELECTRONICS ENGINEERING ENGINEERS ENTERPRISE ENTERPRISES EXPORTS FOODS GLOBAL
    HARDWARE IMPEX INDIA INDIAN INDUSTRIES INFRA INTERNATIONAL LOGISTICS MANUFACTURING MARKETING MFG MOTORS NEW
    PACKAGING PLASTICS PRODUCTS ROADLINES SALES SERVICES SHREE SHRI SOLUTIONS SONS SRI STEEL STEELS STORE STORES
    SUPPLIERS SYSTEMS TECHNOLOGIES TEXTILES TRADERS TRADING TRANSPORT WORKS""".split()  # noqa: SIM905
)
# Indian names have many spellings in Latin letters: Laxmi and Lakshmi, Jay and Jai.
SOUNDS = {"KSH": "X", "EE": "I", "OO": "U", "AA": "A", "Y": "I", "W": "V", "H": ""}
SOUND = re.compile("|".join(SOUNDS))
NOT_A_NAME = re.compile(r"\W*(?:cash|as per details|[a-z]{0,5}\W?\d[\d\W]*)\W*", re.IGNORECASE)
BRANCH = re.compile(r"\s[-–—]\s.*|\s*[(\[].*")


def words(name: str) -> list[str]:
    plain = re.sub(r"\bM/S\b|['’]", "", name.upper())
    return [word for word in re.findall(r"[A-Z0-9]+", plain) if word not in FORMAL]


def same(one: str, other: str) -> bool:
    return words(one) == words(other)


def sounds(name: list[str]) -> list[str]:
    distinctive = [word for word in name if word not in COMMON] or name
    return [SOUND.sub(lambda match: SOUNDS[match[0]], word) or word for word in distinctive]


def alike(ours: list[str], theirs: list[str]) -> bool:
    if not ours or not theirs:
        return False
    initials = "".join(word[0] for word in theirs[:20])
    # LIC, HPCL: an abbreviation may stop early, or go on into "Company Limited".
    for short in (ours[0], "".join(ours)):
        if len(initials) > 1 and (
            (len(short) > 2 and initials.startswith(short)) or re.fullmatch(f"{initials}[CP]?L?", short)
        ):
            return True
    ours, theirs = sounds(ours), sounds(theirs)
    shared = any(len(word) > 3 and word in theirs for word in ours)
    return (
        shared
        or max(fuzz.token_set_ratio(" ".join(ours), " ".join(theirs)), fuzz.ratio("".join(ours), "".join(theirs))) >= 80
    )


@lru_cache(maxsize=8192)
def plainly_differs(in_books: str, legal_name: str, trade_name: str) -> bool:
    if NOT_A_NAME.fullmatch(in_books) or not any(word.isalpha() for word in words(in_books)):  # or another script
        return False
    if not words(legal_name + trade_name):
        return False
    spellings = (words(BRANCH.sub("", in_books)), words(in_books))
    return not any(alike(ours, words(theirs)) for theirs in (legal_name, trade_name) for ours in spellings)
