from datetime import date

from verify.history import first_day, month_of


def filed(first=date(2024, 4, 1), last=date(2028, 3, 1), days=(("GSTR1", 11), ("GSTR3B", 20)), every=1):
    """(form, MMYYYY, date filed) for a supplier who always files on the given days of the next month."""
    months = [month for month in range(month_of(first), month_of(last) + 1) if month % every == every - 1]
    return [
        (form, f"{first_day(month):%m%Y}", first_day(month + 1).replace(day=day))
        for month in months
        for form, day in days
    ]


def filed_quarterly(gstr3b=22):
    return filed(days=(("GSTR1", 13), ("GSTR3B", gstr3b)), every=3)
