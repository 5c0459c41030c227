"""A document's words in a spreadsheet's cell."""


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running them as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula else cell


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
