def number(text: str | None, default: int = 0) -> int:
    """A whole number from a query or form. Anything else is `default`."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else default
