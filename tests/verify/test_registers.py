"""Registers as people keep them. In each case A and B are suppliers, OWN is the user, and / ends a line."""

import io

import openpyxl
import pytest

from tests.numbers import numbers
from verify.intake.files import read_file

NAMES = dict(zip(("A", "B", "OWN"), numbers(3), strict=True))
LETTERS = {gstin: name for name, gstin in NAMES.items()}


def read(content):
    items = read_file(content).items
    return " ".join(
        f"{LETTERS.get(item.gstin, '!' if item.fault else '-')}{'' if item.tax is None else item.tax // 100}"
        for item in items
    )


def lines(text):
    return text.replace(" / ", "\n").format(**NAMES)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("GSTIN,IGST / {A},₹180", "A180"),
        ("GSTIN,CGST(FCY),SGST(FCY),CGST,SGST / {A},1,1,90,90", "A180"),
        ("GSTIN,CGST,SGST,CGST+SGST,CGST as per 2B,IGST Diff Rate / {A},90,90,180,90,5", "A180"),
        ("GSTIN,C.G.S.T. 9%,CGST 2.5%,S-GST / {A},90,25,115", "A230"),
        ("GSTIN,GST,GST Amount / {A},18,180", "A180"),
        ("Party,GSTIN,IGST,IGST / Name,,Rate,Amount / a,{A},18,180", "A180"),
        ("GSTIN,Name,IGST / {A},a,180 / {A} Total,,180 / {A},Total,180 / ,November Total,180", "A180"),
        ("GSTIN,Name,IGST / (1),(2),(3) / {A},a,180 / ,,25 / {B},b,5 / ,,210", "A180 -25 B5"),
        ("GSTIN,Voucher Type,IGST / {A},Purchase,180 / {A},Debit Note,18", "A180 A-18"),
        ("GSTIN,Note type,IGST / {A},Debit Note,18 / {A},Credit Note,9", "A18 A-9"),
        ("GSTIN,Invoice No,Original Invoice No,IGST / {A},1,,180 / {A},DN1,1,18", "A180 A18"),
        ("Name,GSTIN,CGST,SGST / a,{A},90,90 / GSTIN,Name,Taxable,IGST / {B},b,1000,180", "A180 B180"),
        ("GSTIN,Name,Taxable,IGST,Cess / {A},a, Pune,1000,180, / {B},b,1000,180,", "A B180"),
        ("GSTIN,Name,IGST / {A},a,180, / {B},b,90,", "A180 B90"),
        ("a,{A} / Tea stall,NA / b,{B}", "A - B"),
        ("Name,GSTIN / -----,----- / a,{A}", "A"),
        ("{A} / GSTIN / {B}", "A - B"),
        ("Name,GSTIN,,Name,GSTIN / a,{A},,b,{B}", "A B"),
        ("Business Place GSTIN,Name 1,Tax Number 3 / {OWN},a,{A} / {OWN},b,{B}", "A B"),
        ("GSTIN: {OWN} / Register of {OWN} / Name,GSTIN,IGST / a,{A},1 / self,{OWN},1", "A1"),
        ("Name,GSTIN / a,{A} / b,Not Registered / c,No GST / d,Import", "A - - -"),
    ],
)
def test_one_sheet(text, expected):
    assert read(lines(text).encode()) == expected


@pytest.mark.parametrize(
    "other",
    [
        "Client,Yarrow / GSTIN,{OWN} / Period,Nov",
        "GSTIN: {OWN}",
        "Row Labels,Sum of IGST / {A},180",
        "GSTIN of Deductor,Integrated Tax / {B},20",
        "GSTIN: {A} / Date,Particulars,Debit / 1-Nov-26,Purchase,5",
    ],
)
def test_a_sheet_that_is_not_the_register_adds_and_removes_nothing(other):
    book = openpyxl.Workbook(write_only=True)
    for text in (other, "Name,GSTIN,IGST / a,{A},180"):
        sheet = book.create_sheet()
        for line in lines(text).splitlines():
            sheet.append(line.split(","))
    book.save(file := io.BytesIO())
    assert read(file.getvalue()) == "A180"


def test_a_supplier_merged_over_its_invoices():
    book = openpyxl.Workbook()
    for row in (["GSTIN", "Invoice No", "IGST", "Cess"], [NAMES["A"], 1, 180, 5], [None, 2, 900]):
        book.active.append(row)
    for cells in ("A2:A3", "D2:D3"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    assert read(file.getvalue()) == "A185 A900"


def test_the_supplier_s_own_columns_win():
    header = "Eway Bill Date,Buyer Name,Company Name,Customer PAN,Invoice Date,Vendor,GSTIN"
    [item] = read_file(lines(header + " / 1/1/2026,us,us,ZZZCY1000Z,3/11/2026,them,{A}").encode()).items
    assert (str(item.invoice_date), item.name, item.pan) == ("2026-11-03", "them", "")
