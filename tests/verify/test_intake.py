import io
import json
import zipfile
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from tests.helpers import SAMPLES
from tests.numbers import numbers
from tests.registers import delimited, workbook
from verify.intake import cells
from verify.intake.files import read_file
from verify.intake.items import Refused, Unreadable

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
A, B, C, OWN = numbers(4)
HEADER = ["Supplier Name", "GSTIN", "Invoice Date", "IGST"]
CLEAN = [
    HEADER,
    ["Café Looms; Pune, Ltd", A, "03/11/2026", "1,18,000.00"],
    ["Tea stall", "", "", ""],
    ["Q", B, "4-Nov-26", "9"],
]
READING = [
    ("Café Looms; Pune, Ltd", A, date(2026, 11, 3), 11_800_000),
    ("Tea stall", "", None, None),
    ("Q", B, date(2026, 11, 4), 900),
]


def reading(content):
    return [(item.name, item.gstin, item.invoice_date, item.tax) for item in read_file(content).items]


def taxes(rows):
    return [item.tax for item in read_file(delimited(rows)).items]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" in EXPECTED[name]])
def test_samples(name):
    listing, expected = read_file((SAMPLES / name).read_bytes()), EXPECTED[name]
    assert listing.own_gstin == expected.get("own_gstin", "")
    read = [
        {
            "gstin": item.gstin or None,
            "invalid": item.fault and item.input,
            "invoice_date": item.invoice_date and str(item.invoice_date),
        }
        | {"tax": item.tax and item.tax / 100}
        for item in listing.items
    ]
    assert [{key: value for key, value in row.items() if value or key == "gstin"} for row in read] == expected["rows"]
    assert (listing.customers, listing.from_portal) == (name.startswith("gstr1"), name.startswith("gstr2"))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(delimiter, encoding, ending):
    assert reading(delimited(CLEAN, delimiter, encoding, ending)) == READING


@pytest.mark.parametrize("save", [delimited, workbook])
@pytest.mark.parametrize(
    "rows",
    [
        [["Purchases, by GSTIN"], [f"GSTIN: {OWN}"], [], *CLEAN],
        [[heading.upper() for heading in HEADER], [], *CLEAN[1:], [], ["Grand Total", "", "", 118009]],
        [*CLEAN[:2], HEADER, *CLEAN[2:]],
        [["", "", *row] for row in CLEAN],
        [[*row, "Our GSTIN" if row is HEADER else OWN] for row in CLEAN],
        [HEADER, [*CLEAN[1][:2], datetime(2026, 11, 3, 9), "₹ 1,18,000/-"], CLEAN[2], ["Q", B, 46330, 9.0]],
    ],
)
def test_tables_as_people_lay_them_out(save, rows):
    assert reading(save(rows)) == READING


def test_xls_and_ods():
    old, ods, table = xlwt.Workbook(), OpenDocumentSpreadsheet(), Table(name="Register")
    sheet = old.add_sheet("Register")
    for line, row in enumerate(CLEAN):
        table.addElement(ods_row := TableRow())
        for place, value in enumerate(row):
            sheet.write(line, place, value)
            ods_row.addElement(cell := TableCell(valuetype="string"))
            cell.addElement(P(text=value))
    ods.spreadsheet.addElement(table)
    for book in (old, ods):
        book.save(file := io.BytesIO())
        assert reading(file.getvalue()) == READING


@pytest.mark.parametrize(
    "text", [f"{A}\n{B}\n{C}", f"{A}, {B}\n{C}", f"GSTIN\n{A},{B}\n{C}", f"x,{A},1\ny,{B},2\nz,{C},3"]
)
def test_with_no_header_no_number_is_lost(text):
    assert [item.gstin for item in read_file(text.encode()).items] == [A, B, C]


def test_what_cannot_be_read_is_said_on_its_row():
    first, second = read_file(f"GSTIN,Date,IGST,PAN\n{A},11/21/2026,5 approx,x\n{B},1/1/2026,1,18,000,y".encode()).items
    assert (first.invoice_date, first.tax, first.tax_unread) == (None, None, True)
    assert all(f"“{cell}” could not be read" in first.notes for cell in ("11/21/2026", "5 approx", "x"))
    assert (second.gstin, second.tax, second.tax_unread) == (B, None, True) and "do not line up" in second.notes


@pytest.mark.parametrize(
    "cell, paise",
    [
        *[("1,18,000.00", 11_800_000), ("118,000", 11_800_000), ("Rs. 1 800", 180_000), ("1800,50", 180_050)],
        *[("(900)", -90_000), ("-₹900", -90_000), ("900-", -90_000), (0.1 + 0.2, 30), (1.005, 101)],
        *[(cell, None) for cell in ("1,8,0", "18%", "#REF!", "1e3", True, float("inf"), 10**30)],
    ],
)
def test_amounts(cell, paise):
    assert cells.paise(cell) == paise


def test_tax_is_its_parts_or_its_total_never_both_and_never_a_rate():
    header = ["GSTIN", "Taxable Value", "CGST %", "CGST Amt", "SGST Rate", "Input SGST @9%", "Cess", "Total Tax"]
    assert taxes([header, [A, 100, 9, 9, 9, 9, 1, 19]]) == [1900]
    assert taxes([["GSTIN", "Tax Amount", "Total"], [A, 18, 118]]) == [1800]
    assert taxes(
        [["GSTIN", "Party", "CGST", "", "SGST", ""], ["", "", "Rate", "Amount", "Rate", "Amount"], [A, "a", 9, 5, 9, 5]]
    ) == [1000]


def test_an_amendment_replaces_its_original():
    invoice = {"inum": "7", "idt": "01-10-2026", "itms": [{"itm_det": {"iamt": 10}}, {"itm_det": {"iamt": "5.00"}}]}
    amended = invoice | {
        "inum": "7A",
        "oinum": "7",
        "oidt": "01-10-2026",
        "itms": [{"itm_det": {"camt": 4, "samt": 4}}],
    }
    b2b = [{"ctin": A, "inv": [invoice]}, {"ctin": B, "inv": [invoice]}]
    listing = read_file(json.dumps({"gstin": OWN, "b2b": b2b, "b2ba": [{"ctin": A, "inv": [amended]}]}).encode())
    assert [(item.gstin, item.invoice, item.tax) for item in listing.items] == [(B, "7", 1500), (A, "7A", 800)]
    assert listing.sheets[1]["left_out"] == {"original replaced by its amendment": 1}


def zipped(name, size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # noqa: SIM117
        with archive.open(name, "w") as member:
            for _ in range(size):
                member.write(bytes(2**20))
    return file.getvalue()


def far_cell(address):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[address] = A, "x"
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "make, said, unreadable",
    [
        (lambda: b"", "empty", True),
        (lambda: b"%PDF-1.7", "PDF", True),
        (lambda: b"<html><table>", "web page", True),
        (lambda: b"Name,City\na,b", "No column of GSTINs", True),
        (lambda: f'GSTIN,Name\n{A},"open\n{B},b\n{C},c'.encode(), "Line 2 opens a quotation mark", True),
        (lambda: b'{"data": {"gstin', "cut short", True),
        (lambda: b"// saved\n" + (SAMPLES / "gstr2b.json").read_bytes(), "damaged", True),
        (lambda: b'{"a": 1}', "not a GSTR-2A or 2B", True),
        (lambda: workbook(CLEAN)[:-200], "damaged", True),
        (lambda: zipped("returns.json", 1), "zip archive", True),
        ((SAMPLES / "tally_default.xlsx").read_bytes, "Columnar view", True),
        ((SAMPLES / "locked.xlsx").read_bytes, "password", True),
        (lambda: zipped("xl/sharedStrings.xml", 260), "unpacks to over", False),
        (lambda: far_cell("CQ1048576"), "stray cell", False),
        (lambda: far_cell("J400000"), "stray cell", False),
        (lambda: f"{A}\n".encode() * 1_000_000, "50,000 rows", False),
        (lambda: f"{A} ".encode() * 100_000, "line of its own", False),
        (lambda: bytes(range(256)) * 10_000, "neither a workbook nor", True),
        (lambda: bytes(21 * 2**20), "20 MB", False),
    ],
)
def test_a_file_that_cannot_be_used_is_told_why(make, said, unreadable):
    with pytest.raises(Refused, match=said) as refusal:
        read_file(make())
    assert isinstance(refusal.value, Unreadable) == unreadable


json_values = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5) | st.just(A),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["data", "b2b", "ctin", "inv", "itms", "igst", "dt"]), inner, max_size=4)
    ),
)
cell = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from([*HEADER, "Total", "NA", "1,000", "1/1/26"])


@given(
    st.binary(max_size=300) | json_values.map(lambda value: json.dumps({"b2b": [{"ctin": A, "inv": [value]}]}).encode())
)
def test_any_bytes_give_rows_or_a_refusal(content):
    with suppress(Refused):
        assert read_file(content).items


@given(st.lists(st.lists(cell, min_size=3, max_size=3), min_size=1, max_size=8), st.booleans(), st.sampled_from(",;\t"))
def test_a_valid_number_is_never_lost_whatever_stands_beside_it(rows, header, delimiter):
    listed = numbers(len(rows))
    lines = [["n" + name, gstin, *rest] for gstin, (name, *rest) in zip(listed, rows, strict=True)]
    assert [gstin for _, gstin, _, _ in reading(delimited([HEADER] * header + lines, delimiter)) if gstin] == listed
