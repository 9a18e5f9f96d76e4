"""Lists as people paste them, save them as text, or type them into one cell."""

import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.numbers import numbers
from tests.registers import delimited
from verify import gstin
from verify.intake.files import read_file
from verify.intake.numbers import PASSED_OVER, read_numbers
from verify.intake.paste import read_paste

A, B, C = numbers(3)
SEPARATORS = [", ", ",", ";", " ", " | ", "|", "\t", "/", " - ", "\n", " and then ", ". Please also check "]


def reading(items):
    return [item.gstin or ("invalid" if item.fault else "blank") for item in items]


def pasted(text):
    return read_paste(text).items


def saved_as_text(text):
    return read_file(text.encode()).items


def in_one_cell(text):
    return read_file(delimited([["Supplier", "GSTIN"], ["Zephyr Looms", text]])).items


everywhere = pytest.mark.parametrize("read", [pasted, saved_as_text, in_one_cell])


@everywhere
def test_mistyped_numbers_between_valid_ones_are_rows(read):
    items = read(
        "27ZZXCA1005A1Z0, 27 zzxca 1o20a 1z1, 27ZZXCA1006A1ZZ, 27ZZXCA1B21A1Z0, "
        "27ZZXCA1007A1ZY, ZZXCA1022A1ZZ, 27ZZXCA10E3A1ZY"
    )
    assert reading(items) == [
        *("27ZZXCA1005A1Z0", "invalid", "27ZZXCA1006A1ZZ", "invalid"),
        *("27ZZXCA1007A1ZY", "invalid", "invalid"),
    ]
    assert items[1].repair == "27ZZXCA1020A1Z1"


def invented(chance):
    letters = gstin.ALPHABET[10:]
    pan = "".join(chance.choices(letters, k=3)) + chance.choice("CPFHT") + chance.choice(letters)
    pan += f"{chance.randrange(10_000):04}{chance.choice(letters)}"
    body = f"{chance.randint(1, 38):02}{pan}{chance.choice('1112')}Z"
    return body + gstin.check_character(body)


def damaged(number, chance):
    place = chance.randrange(14)
    before = number[:place]
    after = number[place + 1 :]
    other = chance.choice(gstin.ALPHABET)
    return chance.choice(
        [
            before + other + after,  # the wrong key
            before + after,  # a key missed
            before + other + number[place:],  # a key too many
            before + after[0] + number[place] + after[1:],  # two keys swapped
            number.replace("0", "O").replace("1", "l"),
            number.replace("Z", "2").replace("S", "5").replace("B", "8"),
            number[2:],  # no state code
            number[: chance.randint(11, 14)],  # cut off by a narrow column
        ]
    )


def written(number, chance):
    gap = chance.choice(["", "", "", " ", "-"])
    parts = [number[:2], number[2:7], number[7:12], number[12:]]
    if len(number) < 14:
        gap = ""
    return chance.choice([str, str.lower])(gap.join(parts))


@everywhere
@pytest.mark.parametrize("separator", SEPARATORS)
def test_damage_to_some_numbers_of_a_list_leaves_its_rows_as_they_were(read, separator):
    chance = random.Random(separator)
    for _ in range(150):
        listed = [invented(chance) for _ in range(chance.randint(2, 8))]
        listed[1:] = [chance.choice([number, damaged(number, chance)]) for number in listed[1:]]
        chance.shuffle(listed)
        text = separator.join(written(number, chance) for number in listed)
        expected = [number.upper() if gstin.is_valid(number.upper()) else "invalid" for number in listed]
        assert reading(read(text)) == expected, text


@everywhere
@pytest.mark.parametrize(
    "meant",
    ["27ZZXCA10", "1005A1Z0", "ZZXCB7777A", "27ZZXCA10@5A1Z0", "GSTIN: 27AB12345", "0717ZZZ0011UN2", "27ZZXCAIOOIAIZN"],
)
def test_a_piece_of_a_number_is_a_row(read, meant):
    assert reading(read(f"{A}, {meant}, {B}")) == [A, "invalid", B]


@everywhere
@pytest.mark.parametrize("separator", [", ", " ", "\t"])
@pytest.mark.parametrize("meant", ["27ZZXCA241A1O", "27ZXCA3818AWZJ", "27ZZXCA3F61AYZF", "27ZZXCAXXXXXXXX", "27ZZXCA"])
def test_a_number_with_several_slips_is_a_row(read, meant, separator):
    assert reading(read(separator.join([A, meant]))) == [A, "invalid"]
    assert reading(read(separator.join([A, meant, B]))) == [A, "invalid", B]


def slipped(number, slips, chance):
    keys = list(number)
    for _ in range(slips):
        place = chance.randrange(len(keys) - 1)
        first, second = keys[place : place + 2]
        other = chance.choice(gstin.ALPHABET)
        keys[place : place + 2] = chance.choice([[other, second], [second], [other, first, second], [second, first]])
    return "".join(keys)


@pytest.mark.parametrize("separator", [", ", " ", "\t"])
@pytest.mark.parametrize("slips", [1, 2, 3])
def test_a_number_with_random_slips_is_nearly_always_a_row_and_never_unseen(slips, separator):
    chance = random.Random(slips)
    only_counted = 0
    for _ in range(400):
        text = separator.join([A, slipped(invented(chance), slips, chance), B])
        rows = reading(pasted(text))
        if len(rows) != 3:
            assert (rows, left_out(text)) == ([A, B], {PASSED_OVER: 1}), text
            only_counted += 1
    assert only_counted <= {1: 0, 2: 4, 3: 8}[slips]


def test_the_word_after_a_number_that_was_cut_short_does_not_complete_it():
    cut = next(number[:12] for number in numbers(200) if gstin.is_valid(number[:12] + "AND"))
    assert reading(pasted(f"{cut} and {B}")) == ["invalid", B]


def test_a_mistyped_number_that_lost_the_spaces_around_it():
    assert reading(pasted(f"{A}27ZZXCA1B21A1Z0{B}Active")) == [A, "invalid", B]
    assert reading(pasted(f"{A} Looms27ZZXCA1021A1Z9Active")) == [A, "invalid"]


@pytest.mark.parametrize("separator", [", ", " ", "\t", " | "])
@pytest.mark.parametrize(
    "beside",
    [
        *("INV/2026-27/00123", "2526MUM00123A", "24INVMH00001234", "26SALES0012", "GST/2026/0012", "MH12AB1234"),
        *("+91 98765 43210", "9876543210", "123456789012345", "HDFC0001234", "U12345MH2000PTC123456"),
        *("27INV2026A001", "25DELHI001234", "SALES2026A001", "INV2026A00123", "FY2627INV0042", "TI2627MH0012A"),
        *("SBIN226307123456", "N307261234567890", "HDFCR52026110312345678", "AXISP00123456789", "ICICN26307A12345"),
        *("DL01CAB1234", "22BH1234AA", "BARB0VJMUMB", "L17110MH1973PLC019786", "UDYAM-MH-12-0001234", "12MONTHS"),
        *("Rs 1,18,000.00", "GST 18000", "10 boxes 1200 Rs 50", "12 March 2026 INV001", "12-April-2026 A123"),
        *("A1 Global Solutions", "21st Century Steels", "3M India Ltd", "Plot 12 Noida 201301 UP"),
        *(A[2:12], "PAN ZZZCB7777A", "a5c12df0e9b34abcde1234f1d07788aa" * 2),
    ],
)
def test_what_stands_beside_a_number_raises_no_alarm(beside, separator):
    assert reading(pasted(separator.join([beside, A, beside]))) == [A]


@pytest.mark.parametrize("mark", ["1. ", "1.", "12) ", "3 ", "(4) ", "5 - ", "104\t"])
def test_a_list_number_is_not_part_of_a_gstin(mark):
    for typed in (A, "7ZZZPC1003Z1ZU", "27ZZZCA1001Z1Z", "27 ZZZCA 1O01Z 1ZN", "ZZZCA1001Z", "NA"):
        [alone] = read_numbers(typed)
        [listed] = read_numbers(mark + typed)
        assert (listed.gstin, listed.fault, listed.repair) == (alone.gstin, alone.fault, alone.repair)


def test_a_list_number_is_not_counted_in_the_length():
    assert read_numbers("12) 27ABC")[0].fault == "A GSTIN has 15 characters; this has 5."


@pytest.mark.parametrize("typed", ["27ZZZCA1001ZlZN", "27ZZZCAl001Z1ZN", "27ZZZCAl00lZlZN", "27zzzcalOOlzlzn"])
def test_l_for_1_gets_its_repair(typed):
    [item] = pasted(typed)
    assert (item.gstin, item.repair) == ("", "27ZZZCA1001Z1ZN")


def columns(*rows):
    return "\n".join("\t".join(row) for row in rows)


def left_out(text):
    return {why: count for sheet in read_paste(text).sheets for why, count in sheet["left_out"].items()}


@pytest.mark.parametrize("heading", [[], [("Supplier", "GSTIN", "Remarks")]])
def test_pasted_columns_are_a_table(heading):
    text = columns(
        *heading,
        ("Zephyr Looms", A, "paid"),
        ("Quillon & Sons", "27ZZXCA1B21A1Z0", "NA"),
        ("Marigold", "27ABC", "NA"),
        ("Tea stall", "Unregistered", "paid"),
        ("Porter", "-", "paid"),
        ("Cart", "", ""),
        ("Osprey", B, "NA"),
    )
    assert reading(pasted(text)) == [A, "invalid", "invalid", "blank", "blank", "blank", B]
    assert left_out(text) == ({"heading": 1} if heading else {})


def test_a_pasted_table_needs_no_valid_number():
    text = columns(("Supplier", "GSTIN"), ("Tea stall", "Unregistered"), ("Marigold", "27ABC"))
    assert reading(pasted(text)) == ["blank", "invalid"]
    assert reading(pasted(columns(("27ABC", "NA"), ("Tea stall", "NA"), ("Porter", "-")))) == [
        "invalid",
        "blank",
        "blank",
    ]


@pytest.mark.parametrize("delimiter", "\t,;|")
def test_a_pasted_table_is_read_as_its_file_is(delimiter):
    rows = [
        ["Supplier Name", "GSTIN", "Invoice Date", "Document Type", "CGST 9%", "SGST 9%"],
        ["Zephyr Looms", A, "03/11/2026", "Invoice", "1,800.00", "1,800.00"],
        ["Quillon", B, "4-Nov-26", "Credit Note", "9", "9"],
        ["Grand Total", "", "", "", "1791", "1791"],
    ]
    content = delimited(rows, delimiter)
    items = pasted(content.decode())
    assert items == read_file(content).items
    assert [(item.name, str(item.invoice_date), item.tax) for item in items] == [
        ("Zephyr Looms", "2026-11-03", 360_000),
        ("Quillon", "2026-11-04", -1800),
    ]
    assert left_out(content.decode()) == {"heading": 1, "total": 1}


@pytest.mark.parametrize(
    "rows, expected",
    [
        ([("Name", "GSTIN", "Other GSTIN"), ("a", A, B), ("b", C, "27ABC"), ("c", A, "NA")], [A, B, C, "invalid", A]),
        ([("Name", "GSTIN", "Remarks"), ("a", A, f"now bills from {B}")], [A, B]),
        ([(A, B), (C, "27ABC")], [A, B, C, "invalid"]),
        ([(A, B), ("NA", "27ABC")], [A, B, "invalid"]),
        ([("Name", "GSTIN"), ("a", A), ("b", "Pune", B[:14]), ("c", *[C] * 30)], [A, "invalid", *[C] * 30]),
        ([("Name", "GSTIN"), ("a", A), ("b", "NA", B[:14])], [A, "invalid"]),
        ([("a", A), (B,), ("27ABC",), (C, "c")], [A, B, "invalid", C]),
        ([(f"GSTIN: {A}",), (B,), ("Name", "GSTIN", "IGST"), ("c", C, "9")], [A, B, C]),
        ([("Name", "GSTIN", "IGST"), ("a", A, "9"), ("Row Labels", "GSTIN", "Sum of IGST"), ("b", B, "9")], [A, B]),
        ([("Name", "GSTIN"), ('"a', A), ("b", B), ("c", C)], [A, B, C]),
        ([(A, B, C) * 1000], [A, B, C] * 1000),
    ],
)
def test_a_pasted_number_is_checked_wherever_it_stands(rows, expected):
    assert reading(pasted(columns(*rows))) == expected


@pytest.mark.parametrize("read", [pasted, saved_as_text])
@pytest.mark.parametrize("line, expected", [("27ZZXCA3F61AYZF", "invalid"), (C, C), (f"see {C}", C)])
def test_a_line_too_short_to_reach_the_gstin_column_is_one_row(read, line, expected):
    assert reading(read(f"Sr\tGSTIN\n1\t{A}\n2\t{B}\n{line}")) == [A, B, expected]


def test_a_short_pasted_line_with_no_number_is_blank_only_if_it_says_so():
    text = columns(("Sr", "Name", "GSTIN"), ("1", "a", A), ("27ABC",), ("Porter", "NA"), ("4", "Cart", ""))
    assert reading(pasted(text)) == [A, "invalid", "blank", "blank"]


@pytest.mark.parametrize("read", [pasted, saved_as_text])
def test_a_total_is_left_out_only_if_its_number_is_checked_on_another_row(read):
    mistyped = "27ZZXCA1B21A1Z0"
    text = columns(
        ("GSTIN", "Invoice No", "IGST"),
        (A, "1-Total", "5"),
        (A, "1", "5"),
        (B, "2-Total", "7"),
        (B, "3-Total", "7"),
        ("", "4", "9"),
        (f"{C} Total", "", "9"),
        (mistyped, "5", "2"),
        (f"{mistyped} Total", "", "2"),
        (A[:14], "6-Total", "3"),
    )
    items = read(text)
    assert reading(items) == [A, B, "blank", C, "invalid", "invalid"]
    assert [item.tax for item in items] == [500, None, 900, None, 200, None]
    assert items[1].tax_unread and "is a total" in items[1].notes
    assert left_out(text) == {"heading": 1, "total": 3}


@pytest.mark.parametrize("heading", ["Branch GSTIN", "Company", "Company GSTIN", "Original GSTIN"])
def test_a_further_column_that_could_be_a_supplier_s_is_checked_once_for_each_number(heading):
    text = columns(("Name", "GSTIN", heading), ("a", A, B), ("b", "NA", C), ("a", A, B))
    assert reading(pasted(text)) == [A, B, "blank", C, A]
    assert left_out(text) == {"heading": 1, "repeat of a GSTIN in another column": 1}


@pytest.mark.parametrize("heading", ["Our GSTIN", "Buyer GSTIN", "Transporter GSTIN", "E-Commerce GSTIN"])
def test_a_further_column_that_is_plainly_someone_else_s_is_counted(heading):
    text = columns(("Name", "Supplier GSTIN", heading), ("a", A, B), ("b", "NA", C))
    assert reading(pasted(text)) == [A, "blank"]
    assert left_out(text) == {"heading": 1, "GSTIN in another column": 2}


@pytest.mark.parametrize("remark", ["GSTIN verified2026", "GST No 12/03/2026", "GST No 12345678 old"])
def test_a_remark_that_mentions_gstins_raises_no_alarm(remark):
    heading = ("Name", "GSTIN", "Remarks")
    assert reading(pasted(columns(heading, ("a", A, remark), ("b", B, "GSTIN updated2026")))) == [A, B]
    assert reading(pasted(columns(heading, ("a", A, remark), ("b", B, f"now bills from {C}")))) == [A, B, C]
    assert reading(pasted(columns(("a", A, "GSTIN verified2026"), ("b", B, "GST No 12/03/2026")))) == [A, B]


def test_a_label_counts_in_the_gstin_column():
    assert reading(pasted(columns(("Name", "GSTIN"), ("a", f"{A}, GSTIN: 27AB12345")))) == [A, "invalid"]


def test_a_second_column_s_number_is_not_judged_by_the_first_one_s_name_and_tax():
    first, second = pasted(columns(("Name", "GSTIN", "IGST", "Other GSTIN"), ("Zephyr Looms", A, "9", B)))
    assert [(item.name, item.tax) for item in (first, second)] == [("Zephyr Looms", 900), ("", None)]


@pytest.mark.parametrize(
    "text, expected, said",
    [
        (f"{A}\n{B}", [A, B], {}),
        (f"Supplier GST No.\n{A}\nSupplier GST No.\n{B}", [A, B], {"heading": 2}),
        (f"{A}, pending, {B}", [A, B], {"other text on a line of several numbers": 1}),
        (f"{A}, 27AB, {B}", [A, B], {PASSED_OVER: 1}),
        (f"1. Zephyr Looms, GSTIN: {A}", [A], {}),
        (f"{A} 27AB INV/26-27/001\n27AB", [A, "invalid"], {PASSED_OVER: 2}),
        (f"a\t{A}\t27AB\nb\t{B}\tpaid\nc\tNA\tX1\nd\t27AB\tpaid", [A, B, "blank", "invalid"], {PASSED_OVER: 2}),
        (f"GSTIN\tInvoice No\n{A} or 27AB\tX1", [A], {"heading": 1, PASSED_OVER: 1}),
        (f"GSTIN: {A} 27AB\nName\tGSTIN\nb\t{B}", [A, B], {"heading": 1, PASSED_OVER: 1}),
        (f"November\nName\tGSTIN\na\t{A}", [A], {"line above the headings": 1, "heading": 1}),
        (f"Supplier GSTIN\tOur GSTIN\n{A}\t{C}\n{B}\t{C}", [A, B], {"heading": 1, "GSTIN in another column": 2}),
    ],
)
def test_what_a_paste_leaves_out_is_said(text, expected, said):
    assert reading(pasted(text)) == expected
    assert left_out(text) == said


def test_a_file_s_list_under_headings_or_above_them_loses_nothing_unseen():
    assert reading(saved_as_text(f"GSTIN,Name\n{A},a\n{B},27ZZXCA1B21A1Z0,{C}")) == [A, B, "invalid", C]
    listing = read_file(f"{A}\n{B}\nName,GSTIN,IGST\nc,{C},9".encode())
    assert (listing.own_gstin, listing.sheets[0]["left_out"]) == (A, {"GSTIN above the headings": 1})


@pytest.mark.parametrize("read", [pasted, saved_as_text])
@pytest.mark.parametrize(
    "dates, expected",
    [
        (["11/03/2026", "11/21/2026", "4-Nov-26"], ["None", "None", "2026-11-04"]),
        (["11/03/2026", "11/21/2026", "25/11/2026"], ["2026-03-11", "None", "2026-11-25"]),  # one slip
    ],
)
def test_a_column_of_dates_with_the_month_first_is_not_read_the_other_way(read, dates, expected):
    items = read(columns(("GSTIN", "Invoice Date"), *((A, day) for day in dates)))
    assert [str(item.invoice_date) for item in items] == expected
    assert ["could not be read" in item.notes for item in items] == [day == "None" for day in expected]


PIECES = [
    A,
    B,
    A[:13],
    "27ABC",
    *'\t\t\n\n," ',
    "GSTIN",
    "Name",
    "IGST",
    "Date",
    "NA",
    "-",
    "11/21/2026",
    "1,000",
    "é\0",
]


@example(['"', "\t"])
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_jumble_of_columns_hides_a_valid_number(pieces):
    assert {A, B} & set(pieces) <= {item.gstin for item in pasted(" ".join(pieces))}
