"""What a column holds, judged by its heading. A source's own wording belongs here, as data."""

import re

PARTY = r"(?:supplier|vendor|party|seller|receiver|recipient|customer|buyer|creditor|dealer)s?"
DOCUMENT = r"(?:invoice|inv|bill|note|document|doc)"
NUMBER = r"(?:number|no|num|#)"

# For each field, patterns from the best to the least good. They see lower-case words, one space apart.
FIELDS = {
    "name": [
        r"trade legal name.*",
        rf"{PARTY} (?:s )?(?:trade |legal )?name|name of (?:the )?{PARTY}",
        rf"(?:legal|trade|company|display|ledger|account|firm|business) name|{PARTY}",
        r"particulars|name|party ledger",
    ],
    "pan": [rf"(?:{PARTY} (?:s )?)?(?:it )?pan(?: it)?(?: card)?(?: {NUMBER}| of (?:the )?{PARTY})?"],
    "date": [
        rf"{PARTY} (?:s )?{DOCUMENT} (?:date|dt)",
        rf"(?:\w+ )?{DOCUMENT} ?(?:date|dt)(?: d+ m+ y+)?|date of {DOCUMENT}",
        r"(?:voucher |vch |transaction )?date(?: d+ m+ y+)?",
    ],
    "invoice": [rf"{PARTY} (?:s )?{DOCUMENT} {NUMBER}", rf"(?:\w+ )?{DOCUMENT} ?{NUMBER}|invoice|bill"],
    "type": [r"note type.*", r"(?:isd )?(?:document|doc|voucher|vch|transaction|invoice) type|type"],
    "reverse_charge": [r".*reverse charge(?: applicable| y n)?|rcm(?: applicable)?"],
}
ORIGINALS = {"original_invoice": rf"original .*{NUMBER}", "original_date": r"original .*date"}
GSTIN = re.compile(r"\b(?:gstin|gstn|ctin|gst ?(?:in|no|num|number|id|identification|reg\w*))s?\b|^gst$")
NOT_THE_PARTY = re.compile(r"\b(?:e ?comm\w*|eco|operator|our|own|my|company|branch|transporter|original)\b")
SUPPLIER = re.compile(r"\b(?:supplier|vendor|party|seller)")
CUSTOMER = re.compile(r"\b(?:recipient|receiver|customer|buyer)")
TAX_PART = re.compile(r"(?:\b|(?<=\d))(?:[ics]gst|utgst|(?:integrated|central|state|state ut|ut) (?:tax|gst))(?![a-z])")
CESS = re.compile(r"\bcess\b")
TAX_WHOLE = re.compile(r"(?:total |input )?(?:tax|gst|itc)(?: amount| amt| paid| value| total)?")
NOT_AN_AMOUNT = re.compile(r"\b(?:rate|per ?cent\w*|taxable|purchases?|sales|original|tds|tcs|ledger|account)\b|^\D*%")
# Repeats a tax that another column gives.
SECOND_HAND = re.compile(r"\b(?:availed|eligible|ineligible|claimed|reduced|payable|output|total)\b")

Columns = dict[str, list[int]]  # a field -> its column; tax may have several


def plain(heading: str) -> str:
    words = re.findall(r"[a-z0-9]+|[%#]", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", heading[:200]).lower())
    return re.sub(r"(?: in)? (?:rs|inr|rupees)$", "", " ".join(words))


def is_heading(heading: str) -> bool:
    words = plain(heading)
    known = any(re.fullmatch(pattern, words) for patterns in FIELDS.values() for pattern in patterns)
    return known or (
        len(words) < 60 and bool(GSTIN.search(words) or TAX_PART.search(words) or TAX_WHOLE.fullmatch(words))
    )


def assign(paths: list[list[str]]) -> Columns:
    """A path is a column's headings from the top down, as under a merged header."""
    leaves = [plain(path[-1]) if path else "" for path in paths]
    wholes = [plain(" ".join(path)) for path in paths]
    current = [place for place, whole in enumerate(wholes) if not whole.startswith("original")]
    columns: Columns = {}
    for field, patterns in FIELDS.items():
        for pattern in patterns:
            if found := [p for p in current if re.fullmatch(pattern, leaves[p]) or re.fullmatch(pattern, wholes[p])]:
                columns[field] = found[:1]
                break
    for field, pattern in ORIGINALS.items():
        columns[field] = [place for place, whole in enumerate(wholes) if re.fullmatch(pattern, whole)][:1]
    return {field: places for field, places in (columns | {"tax": tax_columns(wholes, leaves)}).items() if places}


def tax_columns(wholes: list[str], leaves: list[str]) -> list[int]:
    """Its parts if they are given, else its total: never both."""
    amounts = [place for place, whole in enumerate(wholes) if not NOT_AN_AMOUNT.search(whole)]
    first_hand = [place for place in amounts if not SECOND_HAND.search(wholes[place])]
    for places in (first_hand, amounts):
        if any(TAX_PART.search(wholes[place]) for place in places):
            return [place for place in places if TAX_PART.search(wholes[place]) or CESS.search(wholes[place])]
    return [place for place in amounts if TAX_WHOLE.fullmatch(leaves[place])][:1]
