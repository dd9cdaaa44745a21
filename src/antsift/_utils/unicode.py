"""One form for the many ways in which Unicode can spell a text."""

import unicodedata


def folded(text: str) -> str:
    """Return a text in one Unicode form, and the same for capitals as for small letters.

    The small letter of I is ı in Turkish and i elsewhere, so all four forms count as one.
    """
    small = unicodedata.normalize("NFKC", text).casefold()
    undotted = small.replace("i\N{COMBINING DOT ABOVE}", "i")
    return unicodedata.normalize("NFKC", undotted.replace("\N{LATIN SMALL LETTER DOTLESS I}", "i"))
