"""The GST portal's GSTR-2A and 2B JSON -> sheets laid out like its Excel files, for the one table reader."""

import json
from typing import Any

from verify.intake.cells import Cell, Sheet, paise
from verify.intake.items import MAX_LINES, Unreadable, too_many_rows

# A heading -> the keys that hold it in one file or another.
DOCUMENT = {
    "Invoice number": ("inum", "ntnum", "nt_num", "docnum", "boenum"),
    "Note type": ("typ", "ntty", "doctyp"),
    "Invoice date": ("dt", "idt", "nt_dt", "docdt", "boedt"),
    "Invoice value": ("val",),
    "Reverse charge": ("rev", "rchrg"),
}
AMOUNTS = {
    "Taxable value": ("txval",),
    "Integrated tax": ("igst", "iamt"),
    "Central tax": ("cgst", "camt"),
    "State/UT tax": ("sgst", "samt"),
    "Cess": ("cess", "csamt"),
}
AMENDED = {"Original invoice number": ("oinum", "ontnum", "ont_num"), "Original date": ("oidt", "ontdt", "ont_dt")}
DOCUMENT_LISTS = ("inv", "nt", "doclist", "boe")
SECTIONS = ("b2b", "b2ba", "cdnr", "cdnra", "cdn", "cdna", "ecom", "ecoma", "isd", "isda", "impgsez")
OUTWARD = {"gt", "hsn", "b2cs", "b2cl", "doc_issue"}  # only a GSTR-1 has these
NOT_PORTAL = "This JSON is not a GSTR-2A or 2B with invoices in it. Download it again from the GST portal."


def read_portal(text: str) -> list[Sheet]:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        raise Unreadable("This JSON file is damaged or cut short. Download it again from the GST portal.") from None
    try:
        data = whole.get("data", whole)
        groups = {"": data.get("docdata", data), " (rejected)": data.get("docRejdata", {})}
        sheets = [
            section(name.upper() + suffix, group[name], "recipient" if OUTWARD & data.keys() else "supplier")
            for suffix, group in groups.items()
            for name in SECTIONS
            if group.get(name)
        ]
    except (AttributeError, TypeError):
        raise Unreadable(NOT_PORTAL) from None
    if not sheets:
        raise Unreadable(NOT_PORTAL)
    return [Sheet("Return", [(1, ["GSTIN", value(data, ("gstin",))])]), *sheets]


def section(name: str, suppliers: list[dict[str, Any]], party: str) -> Sheet:
    amended = AMENDED if name.endswith("A") else {}
    rows: list[list[Cell]] = [[f"GSTIN of {party}", "Trade/Legal name", *DOCUMENT, *AMOUNTS, *amended]]
    for supplier in suppliers:
        documents: list[dict[str, Any]] = next(filter(None, map(supplier.get, DOCUMENT_LISTS)), [{}])
        for document in documents:
            rows.append([
                *(value(supplier, (key,)) for key in ("ctin", "trdnm")),
                *(value(document, keys) for keys in DOCUMENT.values()),
                *(amount(document, keys) for keys in AMOUNTS.values()),
                *(value(document, keys) for keys in amended.values()),
            ])  # fmt: skip
            if len(rows) > MAX_LINES:
                raise too_many_rows()
    return Sheet(name, list(enumerate(rows, 1)))


def value(holder: dict[str, Any], keys: tuple[str, ...]) -> Cell:
    found = next((holder[key] for key in keys if key in holder), None)
    return json.dumps(found) if isinstance(found, list | dict) else found


def amount(document: dict[str, Any], keys: tuple[str, ...]) -> Cell:
    """On the document itself, or else spread over its items."""
    if (own := value(document, keys)) is not None:
        return own
    items = document.get("items") or document.get("itms") or []
    parts = [part for item in items if (part := value(item.get("itm_det", item), keys)) is not None]
    if len(parts) > 1 and None not in (amounts := [paise(part) for part in parts]):
        return sum(filter(None, amounts)) / 100
    return " + ".join(map(str, parts)) if len(parts) > 1 else next(iter(parts), None)
