"""Which of a run's rows its page lists: the filter, the search, the order and the page."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from django.http import QueryDict

from verify import verdicts
from verify.engine import coverage, rows
from verify.findings import OUTCOMES
from verify.models import Row, Run
from verify.text import one_line
from verify.views.params import number

PAGE = 100
TALLIED = {
    **{word: Q(verdict=level) for level, word in enumerate(verdicts.WORDS) if word},
    **{outcome: Q(outcome=outcome) for outcome in OUTCOMES},
    "changed": Q(change_rank__gt=0),
    "unfiled": Q(unfiled=True),
    "partial": Q(partial=True),
}
RECHECKED = "rechecked"


@dataclass
class Selection:
    run: Run
    show: str
    query: str
    order: str
    wanted_page: int

    @classmethod
    def read(cls, run: Run, asked: QueryDict) -> "Selection":
        show = asked.get("show", "")
        if show not in (*TALLIED, RECHECKED):
            show = ""
        order = asked.get("order", "")
        if order not in ("problems", "input"):
            worst_first = run.state == Run.State.DONE and run.origin != Run.Origin.PASTE
            order = "problems" if worst_first else "input"
        return cls(run, show, one_line(asked.get("q", ""), 100), order, number(asked.get("page"), 1))

    @property
    def shifts(self) -> bool:
        """Whether an answer can bring a row into it or take one out."""
        return bool(self.show or self.query or self.order == "problems")

    @property
    def address(self) -> str:
        """The query that asks for it."""
        return urlencode({"show": self.show, "q": self.query, "order": self.order, "page": self.wanted_page})

    def matching(self) -> QuerySet[Row]:
        chosen = self.run.rows.filter(TALLIED.get(self.show, Q()))
        if self.show == RECHECKED:
            chosen = chosen.filter(gstin__in=coverage.rechecked(self.run).values("gstin"))
        for word in self.query.split()[:6]:
            registered = Q(snapshot__legal_name__icontains=word) | Q(snapshot__trade_name__icontains=word)
            named = self.run.lookups.filter(registered).values("gstin")
            typed = Q(input__icontains=word) | Q(name__icontains=word) | Q(invoice__icontains=word)
            chosen = chosen.filter(typed | Q(gstin__icontains=word) | Q(gstin__in=named))
        return chosen

    @cached_property
    def count(self) -> int:
        if self.query or self.show == RECHECKED:
            return self.matching().count()
        return self.run.tally.get(self.show, 0) if self.show else self.run.size

    @property
    def pages(self) -> int:
        return max(1, -(-self.count // PAGE))

    @property
    def page(self) -> int:
        return min(self.pages, max(1, self.wanted_page))

    @cached_property
    def positions(self) -> list[int]:
        ordered = self.matching().order_by(*(rows.WORST_FIRST if self.order == "problems" else ("position",)))
        return list(ordered.values_list("position", flat=True)[(self.page - 1) * PAGE : self.page * PAGE])

    @property
    def digest(self) -> str:
        """Changes when the page would list other rows."""
        return str(zlib.crc32(repr((self.positions, self.pages)).encode()))
