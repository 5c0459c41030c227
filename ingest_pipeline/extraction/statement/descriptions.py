"""One description from a row's several texts."""


def joined(whole: str = "", *texts: str) -> str:
    """The texts in order, less any that another says in whole words or, cut short, starts with."""
    for text in texts:
        old, new = whole.lower(), text.lower()
        if old in new and _says(new, old):
            whole = text
        elif not (new in old and _says(old, new)):
            whole = f"{whole} {text}"
    return whole


def _says(text: str, part: str) -> bool:
    return text.startswith(part) or f" {part} " in f" {text} "
