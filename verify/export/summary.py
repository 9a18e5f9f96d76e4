"""The working paper's first sheet."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.utils import timezone
from openpyxl.styles import Alignment

from verify import verdicts
from verify.engine import coverage
from verify.export.sheets import Sheet, bold
from verify.findings import BLANK, OUTCOMES
from verify.models import Run
from verify.registry import source_in_words

CAVEAT = "A lookup shows a registration on the day it was checked. It does not establish a right to input tax credit."


def write_summary(sheet: Sheet, run: Run) -> None:
    sheet.sheet.sheet_view.showGridLines = False
    sheet.append([sheet.text("Supplier GST check", font=bold(16))])
    for line in summary_lines(run):
        heading = line and line[0] in ("Verdict", "Outcome")
        style = {"font": bold()}
        right = [sheet.text(name, alignment=Alignment(horizontal="right"), **style) for name in line[1:] if heading]
        sheet.append([sheet.text(line[0], **style), *right] if heading else line)


def summary_lines(run: Run) -> Iterator[list[Any]]:
    tally = run.tally
    has_unread_tax = any(key.startswith("unread") for key in tally)
    taxed = bool(tally.get("taxed")) or has_unread_tax
    sources = run.lookups.exclude(snapshot=None).values_list("snapshot__source", flat=True).distinct()
    yield [verdicts.headline(tally)]
    if notice := verdicts.filing_notice(run.with_filings, run.customers, run.tally):
        yield [notice]
    if coverage.is_recheck(run):
        yield from ([sentence] for sentence in coverage.of(run).sentences)
    if run.state != Run.State.DONE:
        yield ["This run had not finished when the paper was made."]
    if tally.get("samples"):
        yield ["It includes samples: invented businesses, not registry records."]
    yield []
    yield ["List", run.title]
    if run.own_gstin:
        yield ["Your GSTIN", run.own_gstin]
    yield ["Run at (India time)", timezone.localtime(run.created_at).replace(microsecond=0)]
    yield ["Source", "; ".join(map(source_in_words, sorted(sources))) or "Offline checks only"]
    yield ["Rows", run.size]
    yield ["Credits used", run.credits]
    if run.quota_used:
        yield ["Free daily lookups used", run.quota_used]
    if taxed:
        yield ["Tax at stake (₹)", Decimal(tally.get("tax_problem", 0)) / 100]
    for label, paise in verdicts.stakes(tally):
        yield [label, Decimal(paise) / 100]
    yield []
    yield ["Verdict", "Rows", *(["Tax (₹)", "Rows with unread tax"] if taxed else [])]
    for word, label in zip(verdicts.WORDS[:4], verdicts.LABELS, strict=False):
        tax = [Decimal(tally.get(f"tax_{word}", 0)) / 100, tally.get(f"unread_{word}", 0)]
        yield [label, tally.get(word, 0), *(tax if taxed else [])]
    if "tax_blank" in tally:  # so that the column adds up to the file's tax
        yield ["No GSTIN, so no verdict", tally[BLANK], Decimal(tally["tax_blank"]) / 100]
    yield []
    yield ["Outcome", "Rows"]
    yield from ([label, tally[outcome]] for outcome, label in OUTCOMES.items() if tally.get(outcome))
    yield []
    for about in run.sheets:
        for why, count in about.get("left_out", {}).items():
            yield [f"Left out of {about['name'] or 'the file'}: {why} ({count})"]
    yield [CAVEAT]
