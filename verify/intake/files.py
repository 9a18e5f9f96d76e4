"""An uploaded file -> a listing. What a file is comes from its content, never from its name."""

import re

from bs4.dammit import UnicodeDammit

from verify.intake.cells import Sheet
from verify.intake.delimited import likeliest_delimiter, read_delimited
from verify.intake.items import MAX_BYTES, Listing, Unreadable, too_large
from verify.intake.listing import Choices, read_sheets
from verify.intake.portal import read_portal
from verify.intake.workbook import read_workbook
from verify.text import UNSTORABLE

EXPORT = "Export the register as Excel or CSV and upload that."
NOT_TABLES = {
    (b"%PDF",): f"This is a PDF, which cannot be read reliably. {EXPORT}",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): f"This is a picture. {EXPORT}",
    (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b"): "This is an archive. Unpack it and upload the file inside.",
    (b"{\\rtf",): "This is a formatted document. Paste its numbers, or save it as plain text.",
}


def read_file(content: bytes, choices: Choices | None = None) -> Listing:
    if len(content) > MAX_BYTES:
        raise too_large()
    return read_sheets(sheets_of(content), choices or {})


def sheets_of(content: bytes) -> list[Sheet]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content)
    for signatures, message in NOT_TABLES.items():
        if content.startswith(signatures):
            raise Unreadable(message)
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if len(UNSTORABLE.findall(start := text[:10_000])) > 3 + len(start) / 20:
        raise Unreadable("This file is neither a workbook nor ordinary text. Save it as .xlsx, or as CSV UTF-8.")
    if not text.strip():
        raise Unreadable("This file is empty.")
    if re.match(r"\s*(<(\?xml|!doctype|html|table|head|meta|style|envelope)|MIME-Version)", text, re.I):
        raise Unreadable("This is a web page or XML, whatever its name. Open it in Excel and save it as .xlsx.")
    is_json = re.match(r"\s*(\{\s*[\"}]|\[\s*\{)", text) or re.search(r'"ctin"\s*:', text[:10_000])
    if is_json:
        return read_portal(text)
    return [read_delimited(text, likeliest_delimiter(text))]
