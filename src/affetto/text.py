"""Users' text, made safe for the place where it is shown."""

import re
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Control characters, line separators, overrides of text direction, and bytes that are not text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(value: Any) -> Any:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters are written as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def error_message(error: BaseException) -> str:
    """An error for the terminal, with its own line breaks and no other control character."""
    return "Error: " + "\n".join(map(printable, str(error).split("\n")))
