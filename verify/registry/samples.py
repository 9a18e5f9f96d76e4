"""Invented businesses, so that the product can be seen without a provider. Their dates follow today's."""

from datetime import date, timedelta
from typing import NamedTuple

from verify.gstin import check_character
from verify.history import first_day, month_of
from verify.registry.answers import FILINGS, Found, NotFound

SOURCE = "samples"


class Business(NamedTuple):
    legal_name: str
    trade_name: str
    address: str
    status: str = "Active"
    taxpayer_type: str = "Regular"
    cancelled_days_ago: int = 0
    files: str = "monthly"


def number(body: str) -> str:
    return body + check_character(body)


BUSINESSES = {
    number(body): business
    for body, business in {
        "27ZZYCK2001Z1Z": Business("KESTREL WEAVES PRIVATE LIMITED", "KESTREL WEAVES", "7, Bobbin Lane, Pune, 411001"),
        "29ZZYFJ2002Z1Z": Business("JUNIPER FASTENERS", "", "18, Rivet Road, Bengaluru, 560058", files="quarterly"),
        "33ZZYCO2003Z1Z": Business(
            "OSPREY RESINS LIMITED",
            "OSPREY RESINS",
            "2, Kiln Street, Chennai, 600032",
            "Cancelled suo-moto",
            cancelled_days_ago=120,
        ),
        "07ZZYFL2004Z1Z": Business("LANTERN PAPER MART", "", "41, Quire Market, New Delhi, 110006", "Suspended"),
        "24ZZYFS2005Z1Z": Business(
            "SORREL CANTEEN", "", "9, Ladle Chowk, Surat, 395003", taxpayer_type="Composition", files="composition"
        ),
        "19ZZYCB2006Z1Z": Business(
            "BRAMBLE FREIGHT PRIVATE LIMITED", "BRAMBLE FREIGHT", "5, Pallet Row, Kolkata, 700088", files="stopped"
        ),
        "36ZZYCH2007Z1Z": Business(
            "HERON CIRCUITS PRIVATE LIMITED", "HERON", "63, Solder Park, Hyderabad, 500081", files="late"
        ),
    }.items()
}
UNKNOWN = number("06ZZYCX2008Z1Z")
NUMBERS = [*BUSINESSES, UNKNOWN]
# With a repeat, and an I typed for a 1.
LIST = "\n".join([*NUMBERS, NUMBERS[0], NUMBERS[1][:12] + "I" + NUMBERS[1][13:]])


def answer(gstin: str, kind: str, today: date, in_good_standing: bool = False) -> Found | NotFound:
    """`in_good_standing` gives the business as it was before anything went wrong."""
    if gstin == UNKNOWN:
        return NotFound({"sample": True})
    business = BUSINESSES[gstin]
    if in_good_standing:
        business = Business(*business[:3])
    if kind == FILINGS:
        return Found({"sample": True}, details=history(business.files, today))
    cancelled = today - timedelta(business.cancelled_days_ago) if business.cancelled_days_ago else None
    names = (business.legal_name, business.trade_name, business.status, business.taxpayer_type)
    details = {"nature_of_business": "Wholesale Business"}
    return Found({"sample": True}, *names, business.address, date(2019, 4, 12), cancelled, details)


def history(habit: str, today: date) -> dict[str, object]:
    this_month = month_of(today)
    forms = {"CMP08": 15} if habit == "composition" else {"GSTR1": 9, "GSTR3B": 18}
    returns = []
    for month in range(this_month - 15, this_month - (4 if habit == "stopped" else 0)):
        if habit in ("quarterly", "composition") and month % 3 != 2:
            continue
        for form, day in forms.items():
            late = 8 if habit == "late" and month % 4 == 0 and month < this_month - 1 else 0
            filed = first_day(month + 1).replace(day=day + late)
            if filed <= today:
                returns.append([form, f"{first_day(month):%Y-%m}", filed.isoformat()])
    quarters = [month for month in range(this_month - 17, this_month + 1) if month % 3 == 0]
    quarterly = {f"{first_day(month):%Y-%m}": habit == "quarterly" for month in quarters}
    return {"returns": returns, "since": returns[0][1], "quarterly": quarterly}
