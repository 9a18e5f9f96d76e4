import shutil
import subprocess
from datetime import date

import pytest

from tests.browser.steps import finished, sign_up
from tests.filers import filed
from tests.numbers import numbers


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="There is no pdftotext on PATH.")
def test_a_printed_record_begins_with_the_checks_and_names_the_supplier_on_every_page(install, fakes, visit):
    [supplier] = numbers(1)
    fake = fakes("gstinapi_com")
    fake.filings[supplier] = filed(first=date(2021, 1, 1))
    page = visit(install.serve(**fake.environment()))
    sign_up(page)
    page.get_by_label("GST numbers").fill(supplier)
    page.get_by_label("Include return filing").check()
    page.get_by_role("button", name="Check suppliers").click()
    finished(page)
    page.goto(f"/suppliers/{supplier}/")
    pages = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf(format="A4")).decode().split("\f")[:-1]
    assert len(pages) > 1 and all(supplier in text and f"FIRM {supplier[2:12]}" in text for text in pages)
    assert pages[0].index("What your checks showed") < pages[0].index("The registration")
