from verify.text import whole_number


def number(text: str | None, default: int = 0) -> int:
    """A whole number from a query or form. Anything else is `default`."""
    return default if (value := whole_number(text)) is None else value
