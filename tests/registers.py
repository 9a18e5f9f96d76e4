"""Invented purchase registers."""

import csv
import io
import random
from datetime import date, timedelta

import openpyxl

from tests.numbers import numbers


def register(size, suppliers, start=0, wide=False):
    """A header and `size` invoices. `wide` makes it 16 columns, as a portal file is."""
    gstins, chance = numbers(suppliers, start), random.Random(size)
    extra = ["Place of supply", "Rate", "Narration", "Cost centre", "Ledger", "Due", "Ref", "Period", "Value"] * wide
    rows = [["Invoice Date", "Supplier Name", "GSTIN", "Invoice No", "Taxable Value", "CGST", "SGST", *extra]]
    for n in range(size):
        gstin, tax, day = gstins[n % suppliers], chance.randrange(9, 90_000), date(2026, 4, 1) + timedelta(n % 200)
        more = ["Maharashtra", 18, f"Goods as per order {n}", "Plant", "Purchases", day, n, "Nov'26", tax * 13] * wide
        rows.append([day, f"M/s Firm {gstin[2:12]} Pvt. Ltd.", gstin, f"{n:06}", tax * 11, tax, tax, *more])
    return rows


def workbook(rows):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Register")
    for row in rows:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def delimited(rows, delimiter=",", encoding="utf-8", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(encoding, "replace")
