"""The ledger is kept for good and never changed, so no email address may get into it."""

import re

ADDRESS = re.compile(r"[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+")


def without_addresses(reason: str) -> str:
    return ADDRESS.sub("[email]", reason)[:500]
