import io
from datetime import date, datetime

import openpyxl
import pytest

from tests.helpers import SAMPLES, check, download, finish, run_at, table, upload
from tests.numbers import numbers
from tests.registers import delimited

A, B = numbers(2)


def paper(client, run):
    return openpyxl.load_workbook(io.BytesIO(download(client, f"/runs/{run.key}/export.xlsx")))


def started(client, content, name="register.csv"):
    run = run_at(upload(client, content, name))
    client.post(f"/runs/{run.key}/start/")
    return finish(run)


def records(sheet):
    header, *rows = sheet.iter_rows(values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_text_stays_text(registry, owner):
    registry.records[A] = {"name": "=1+1\ufffe\ud800", "trade": "#N/A", "street": "@चाय"}
    run = check(owner, [A, "+91 98", "-27X", "=HYPERLINK(1)"])
    sheet = paper(owner, run)["Rows"]
    assert [row["Input"] for row in records(sheet)] == [A, "+91 98", "-27X", "=HYPERLINK(1)"]
    assert (records(sheet)[0]["Legal name"], records(sheet)[0]["Trade name"]) == ("=1+1", "#N/A")
    assert not [cell for row in sheet for cell in row if cell.data_type in "fe"]
    rows = table(owner, run)
    assert [row["Input"] for row in rows[1:]] == ["'+91 98", "'-27X", "'=HYPERLINK(1)"]
    assert rows[0]["Legal name"] == "'=1+1" and rows[0]["Address"].startswith("'@चाय")
    assert download(owner, f"/runs/{run.key}/export.csv").startswith(b"\xef\xbb\xbf")


def test_the_user_s_own_columns_are_intact(registry, owner):
    sheet = paper(owner, started(owner, (SAMPLES / "zoho_vendors.csv").read_bytes()))["Rows"]
    assert [cell.value for cell in sheet["A"]][1:3] == ["460000000026049001", "460000000026049002"]
    assert [cell.value for cell in sheet["B"]][2:4] == ["चाय वाला", "=Marigold, Stationers"]


def test_the_working_paper(registry, owner):
    registry.records["29ZZZFB1002Z1ZB"] = {"status": "Cancelled", "cancelled": date(2026, 1, 5), "name": "QUILLON"}
    registry.records["27ZZZCA1001Z1ZN"] = {"name": "ZEPHYR LOOMS"}
    book = paper(owner, started(owner, (SAMPLES / "tally_columnar.xlsx").read_bytes(), 'a"b;.xlsx'))
    assert book.sheetnames == ["Summary", "Exceptions", "Purchase Register"]
    summary = {row[0]: row[1] for row in book["Summary"].iter_rows(values_only=True)}
    assert (summary["Tax at stake (₹)"], summary["Credits used"]) == (2160, 2)
    assert summary["Source"] == "GST registry, through the data provider gstinapi.in"
    assert [(row["Row"], row["Verdict"], row["Tax"]) for row in records(book["Exceptions"])] == [(3, "problem", 2160)]
    register = book["Purchase Register"]
    last = records(register)[2]
    assert (last["Supplier Invoice No."], last["Gross Total"], last["Date"]) == ("0042", 14160, datetime(2026, 11, 9))
    assert (last["Registered on"], last["Cancelled from"]) == (datetime(2019, 4, 12), datetime(2026, 1, 5))
    assert register.freeze_panes == "A2" and register.auto_filter.ref == register.dimensions


def test_an_unread_amount_is_counted_apart(registry, owner):
    registry.unknown.update([A, B])
    run = started(owner, f"GSTIN,IGST\n{A},about 50\n{B},20")
    assert ("Problem", 2, 20, 1) in paper(owner, run)["Summary"].iter_rows(values_only=True)
    assert "“about 50” could not be read" in table(owner, run)[0]["Reason"]


def test_a_line_s_cells_show_once_and_each_of_its_numbers_as_typed(registry, owner):
    rows = records(paper(owner, started(owner, f'GSTIN,Name\n"{A} or {B[:14]}",Zephyr Looms'))["Rows"])
    assert [(row["Name"], row["Input"]) for row in rows] == [("Zephyr Looms", A), (None, B[:14])]


@pytest.mark.parametrize("pasted", [False, True])
def test_a_text_table_s_amounts_and_dates_are_real_and_the_rest_is_as_typed(registry, owner, pasted):
    third = datetime(2026, 11, 3)
    columns = {  # for each, two cells as typed and as the paper has them
        "GSTIN": ([A, B], None),
        "Invoice No": (["1001", "12.50"], None),
        "Bill Ref": (["03/11/2026", "1-2-26"], None),
        "Cost centre": (["7", "110"], None),
        "Credit note": (["5", "6"], None),
        "Order no and date": (["46330", "46331"], None),
        "Ledger": (["0042.00", "1.50"], None),
        "Due date": (["11/21/2026", "11/03/2026"], None),
        "Invoice Date": (["3-Nov-26", "soon"], [third, "soon"]),
        "Entry date": (["03/11/2026 2:30 PM", ""], [datetime(2026, 11, 3, 14, 30), None]),
        "Received": (["03/11/2026", "-"], [third, "-"]),
        "Taxable Value": (["₹ 1,18,000.00", "007"], [118000, "007"]),
        "IGST": (["(345.67)", "18"], [-345.67, 18]),
        "Total": (["118.000", "1e3"], None),
        "Qty": (["0.125", "2 kg"], [0.125, "2 kg"]),
        "CGST": (["9 Cr", "9 Dr"], [-9, 9]),
        "Credit Limit": (["2 Cr", "500"], ["2 Cr", 500]),
        "Turnover": (["12.50 Cr", "1.25 cr."], None),
        "Gross Total": (["1,18,000.00 Cr", "900.00 Dr"], None),
        "Date of Birth": (["01/02/65", "01/02/85"], ["01/02/65", datetime(1985, 2, 1)]),
        "Lease end date": (["01/02/2065", "1-Feb-65"], [datetime(2065, 2, 1), "1-Feb-65"]),
        "Packing": (["1,200", "5"], [1200, 5]),
    }
    rows = [list(columns), *zip(*(typed for typed, _ in columns.values()), strict=True)]
    run = check(owner, [delimited(rows, "\t").decode()]) if pasted else started(owner, delimited(rows))
    kept = records(paper(owner, run)["Rows"])
    assert {name: [row[name] for row in kept] for name in columns} == {
        name: real or typed for name, (typed, real) in columns.items()
    }


def test_a_row_out_of_line_with_its_header_stays_as_typed(registry, owner):
    run = started(owner, f"GSTIN,Name,Invoice No,IGST\n{A},Looms, Pune,1001,18\n{B},Quillon,1002,9")
    assert [row["IGST"] for row in records(paper(owner, run)["Rows"])] == ["1001", 9]
