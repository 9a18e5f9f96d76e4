"""What a column holds, judged by its heading. A source's own wording belongs here, as data."""

import re
from collections import defaultdict
from functools import lru_cache

SUPPLIERS = r"(?:supplier|vendor|party|seller|creditor|dealer)s?"
CUSTOMERS = r"(?:receiver|recipient|customer|buyer|party)s?"
DOCUMENT = r"(?:invoice|inv|bill|note|document|doc)"
NUMBER = r"(?:number|no|num|#)"
DATE = r"(?:date|dt)(?: d+ m+ y+)?"


def fields_for(party: str) -> dict[str, list[str]]:
    """For each field, patterns from the best to the least good. They see lower-case words, one space apart."""
    kind = r"(?:(?:tax|purchase|sales|credit|debit|isd|revised) )?"
    return {
        "name": [
            r"trade (?:name )?legal name.*",
            rf"(?:{party} )+(?:s )?(?:trade |legal |ledger )?name|name of (?:the )?(?:{party}|firm)",
            r"(?:legal|trade|display|firm|business|contact) name|name(?: 1)?",
            rf"{party}(?: ledger)?|particulars",
            r"(?:company|ledger|account) name|ledger|account",
        ],
        "pan": [
            rf"{party} (?:s )?pan(?: {NUMBER})?|pan of (?:the )?{party}",
            rf"(?:it )?pan(?: it| card)?(?: {NUMBER})?",
        ],
        "date": [
            rf"{party} (?:s )?{DOCUMENT} {DATE}",
            rf"{kind}{DOCUMENT} ?{DATE}|date of {DOCUMENT}|bill of entry details date",
            rf"(?:purchase )?{DATE}|dated",
            rf"(?:voucher|vch|transaction|txn|posting) {DATE}",
        ],
        "invoice": [rf"{party} (?:s )?{DOCUMENT} {NUMBER}", rf"{kind}{DOCUMENT} ?{NUMBER}|invoice|bill"],
        "type": [r"note type.*", r"(?:isd )?(?:document|doc|voucher|vch|transaction|invoice) type|type"],
        "reverse_charge": [r".*reverse charge(?: applicable| y n)?|rcm(?: applicable)?"],
    }


FIELDS = {False: fields_for(SUPPLIERS), True: fields_for(CUSTOMERS)}  # by whether the parties are customers
ANY_FIELD = re.compile("|".join(one for fields in FIELDS.values() for patterns in fields.values() for one in patterns))
ORIGINALS = {"original_invoice": rf"original .*{NUMBER}", "original_date": r"original .*date"}
SUBHEADING = re.compile(rf"rate|%|amount|amt|name|{NUMBER}|date|value")
GSTIN = re.compile(r"(?<!no )\b(?:gstin|gstn|ctin|gst ?(?:in|no|num|number|id|identification|reg\w*))s?\b|^gst$")
SOMEONE_ELSE = re.compile(r"\b(?:e ?comm\w*|eco|operator|our|own|my|transporter)\b")
# Enough to prefer another column, though a company or a branch could also be the supplier's.
NOT_THE_PARTY = re.compile(rf"{SOMEONE_ELSE.pattern}|\b(?:company|branch|original)\b")
SUPPLIER = re.compile(r"\b(?:supplier|vendor|party|seller)")
CUSTOMER = re.compile(r"\b(?:recipient|receiver|customer|buyer)")
# In a table's name, or the heading of its GSTIN column.
DISTRIBUTOR = re.compile(r"\bisda?\b")
# Tables that repeat another's rows, or list parties that supplied nothing: read only if the user asks.
ASIDE = re.compile(
    r"^row labels$|^sum of |gstin of (?:\w+ )*(?:deductor|collector)|^gstin of e ?com\w* operator$|rejected"
)

HEADS = {
    "igst": r"igst|integrated (?:tax|gst)",
    "cgst": r"cgst|central (?:tax|gst)",
    "sgst": r"sgst|utgst|(?:state|state ut|ut) (?:tax|gst)",
    "cess": r"cess",
}
TAX_WHOLE = re.compile(r"(?:total |input )?(?:tax|gst|itc)(?: amount| amt| paid| value| total| [\d ]+%)?")
NOT_AN_AMOUNT = re.compile(
    r"\b(?:rate|per ?cent\w*|taxable|original|tds|tcs|base|code)\b|(?<!on )\b(?:purchase|sale)|^\D*%"
)
# Repeats a tax that another column gives.
SECOND_HAND = re.compile(
    r"\b(?:availed|(?:in)?eligible|claimed|reduc\w+|declared|payable|output|total|fcy|diff\w*|itc|2 ?[ab]"
    r"|ledger|account)\b"
)

Columns = dict[str, list[int]]  # a field -> its column; tax may have several


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=GST)(?=[A-Z][a-z]|\d)", " ", heading[:200]).lower()
    words = re.findall(r"[a-z0-9]+|[%#]", re.sub(r"\b([ics])\W{0,2}g\W?s\W?t\b", r"\1gst", spaced))
    return re.sub(r"(?: in)? (?:rs|inr|rupees)$", "", " ".join(words))


def heads_in(words: str) -> list[str]:
    return [head for head, pattern in HEADS.items() if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", words)]


def is_heading(heading: str) -> bool:
    words = plain(heading[:200])
    known = ANY_FIELD.fullmatch(words) or GSTIN.search(words) or heads_in(words) or TAX_WHOLE.fullmatch(words)
    return bool(known) and len(words) < 60


def assign(paths: list[list[str]], customers: bool) -> Columns:
    """A path is a column's headings from the top down, as under a merged header."""
    leaves = [plain(path[-1]) if path else "" for path in paths]
    wholes = [plain(" ".join(path)) for path in paths]
    current = [place for place, whole in enumerate(wholes) if not whole.startswith("original")]
    columns: Columns = {}
    for field, patterns in FIELDS[customers].items():
        for pattern in patterns:
            if found := [p for p in current if re.fullmatch(pattern, leaves[p]) or re.fullmatch(pattern, wholes[p])]:
                columns[field] = found[:1]
                break
    # In the books, an "original invoice" is what a note refers to. Only in the portal's files is it replaced.
    if any(whole.startswith(("revised", "trade legal name")) for whole in wholes):
        for field, pattern in ORIGINALS.items():
            columns[field] = [place for place, whole in enumerate(wholes) if re.fullmatch(pattern, whole)][:1]
    return {field: places for field, places in (columns | {"tax": tax_columns(wholes, leaves)}).items() if places}


def tax_columns(wholes: list[str], leaves: list[str]) -> list[int]:
    """Its parts if they are given, else its total: never both, and no part twice."""
    amounts = [place for place, whole in enumerate(wholes) if not NOT_AN_AMOUNT.search(whole)]
    by_head = defaultdict(list)
    for place in amounts:
        if heads := heads_in(wholes[place]):
            by_head[tuple(heads)].append(place)
    # "CGST+SGST" counts only where they are not given apart.
    parts = [places for heads, places in by_head.items() if len(heads) == 1 or (heads[0],) not in by_head]
    if by_head.keys() - {("cess",)}:
        return sorted(place for places in parts for place in best_of(places, wholes))
    totals = [place for place in amounts if TAX_WHOLE.fullmatch(leaves[place])]
    by_rate = [place for place in totals if "%" in leaves[place]]
    return by_rate or sorted(totals, key=lambda place: " " not in leaves[place])[:1]


def best_of(places: list[int], wholes: list[str]) -> list[int]:
    """Of one head's columns. Several ledgers, as for each rate, add up; a column that is repeated does not."""
    first_hand = [place for place in places if not SECOND_HAND.search(wholes[place])]
    if not first_hand:
        return list({re.sub(r"\D", "", wholes[place]): place for place in reversed(places)}.values())
    chosen = [place for place in first_hand if re.search(r"\b(?:amount|amt)\b", wholes[place])] or first_hand
    return list({wholes[place]: place for place in reversed(chosen)}.values())
