"""Checks an installed `gstextract`, from outside the checkout: python -m tests.installed PATH_TO_GSTEXTRACT"""

import os
import re
import sys
import tempfile

from tests.processes import ROOT, Install, Visitor

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        install = Install(folder, "gstextract.settings")
        install.command = lambda arguments: [sys.argv[1], *map(str, arguments)]
        try:
            visitor = Visitor(install.serve().url)
            page = visitor.send_form("/", sample="1")
            assert "Finished: 10 rows" in page.text and "KESTREL WEAVES" in page.text, page.text
            assets = [*re.findall(r'"(/static/[^"]+)"', page.text), "/static/admin/css/base.css"]
            assert len(assets) > 5 and all(visitor.get(asset).ok for asset in assets)
            assert visitor.get(f"{page.url}export.xlsx").content.startswith(b"PK")
            workbook = ROOT / "tests/samples/gstr2b.xlsx"
            install.run("grant", "a@example.com", 1, "--create")
            assert "27ZZZCA1001Z1ZN" in install.run("verify", workbook, "--user", "a@example.com").stdout
            print(f"{sys.argv[1]} serves the styled app and finishes the sample list.")
        finally:
            install.stop()
