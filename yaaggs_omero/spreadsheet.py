"""CSV files that are safe to open in a spreadsheet, and that read back unchanged."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

# Text that a spreadsheet would run as a formula. It matches behind apostrophes too, so that escaping can be undone.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """Return the text that `escape_cell` was given."""
    return text.removeprefix("'") if _FORMULA.match(text) else text


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return a table as CSV, to be read as `utf-8-sig`. Text is escaped, numbers are not, and None is an empty cell."""
    return csv_file(csv_lines((header, *rows)))


def csv_lines(rows: Iterable[Sequence[Cell]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return buffer.getvalue().encode(errors="backslashreplace")


def csv_file(lines: bytes) -> bytes:
    """Add a byte order mark unless the lines are all ASCII. Excel needs it for accents, but it trips simple scripts."""
    return lines if lines.isascii() else codecs.BOM_UTF8 + lines
