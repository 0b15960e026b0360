"""Numbers as people read them."""


def number(value: float, digits: int = 3) -> str:
    """A figure for reading: no exponent at everyday sizes, and a true minus sign."""
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")
