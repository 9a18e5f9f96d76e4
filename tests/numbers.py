from verify.gstin import check_character


def numbers(count, start=0):
    """Valid, invented GSTINs."""
    bodies = (
        f"27ZZXC{chr(65 + n // 10_000 % 26)}{n % 10_000:04}{chr(65 + n // 260_000)}1Z"
        for n in range(start, start + count)
    )
    return [body + check_character(body) for body in bodies]
