"""Turning the text of a table's cells into numbers, however a spreadsheet spelt them."""

from pathlib import Path

import numpy as np
import pandas as pd

from affetto.errors import DataError

_GAPS = ["na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}", "."]
_ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_CLOCK = r"(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:\.[0-9]+)?)"
# A point of a scale with its words, as forms export it: "1 - not at all".
_WORDED = "^([-+]?[0-9]+)(?: [-\N{EN DASH}] | ?= ?|: | ?[(])[^0-9]+$"
_NUMBER_LIKE = r"\W?[\d.,\s]+(\W|[A-Za-z]{1,3})?"
_LEADING = r"[-+]?[1-9][0-9]{0,2}"
_SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}"


def cell_error(path: Path, line: object, column: object, fault: str) -> DataError:
    """An error that says where in the file the fault is."""
    return DataError(f"{path}, line {line}, column {column}: {fault}")


def as_numbers(cells: pd.Series, path: Path) -> pd.Series:
    """A column of `read_table` as floats, or an error that names the first cell that is none."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    answers = cells.str.lower().map(_ANSWERS).astype("str")
    points = cells.str.replace(_WORDED, r"\1", regex=True)
    numbers, strays = parse_numbers(points.mask(answers.notna(), answers))
    if not strays.empty:
        raise cell_error(path, strays.index[0], cells.name, strays.iloc[0])
    return numbers


def looks_numeric(cells: pd.Series) -> bool:
    """Whether most cells are numbers, though perhaps with a unit, brackets or words."""
    filled = cells[cells.notna() & ~cells.str.lower().isin(_GAPS)]
    return (filled.str.fullmatch(_NUMBER_LIKE) | filled.str.fullmatch(_WORDED)).mean() >= 0.5


def parse_numbers(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The cells as floats, and what is wrong with each that is neither a number nor a gap."""
    filled = cells.dropna()
    filled = filled[~filled.str.lower().isin(_GAPS)]
    text = filled if filled.str.isascii().all() else filled.str.normalize("NFKC")
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace("\N{EN DASH}", "-")
    is_time = str(cells.name).endswith("_s")
    if is_time:
        text = text.str.replace(r" ?(s|sec|seconds)$", "", regex=True)
    text = _without_grouping(text)
    doubtful = _doubtful(text, separator=cells.attrs.get("separator"), is_time=is_time)
    text = text.str.replace(",", ".")
    plain = text.str.fullmatch(_PLAIN)
    numbers = text.where(plain & ~doubtful).astype("float64[pyarrow]").astype(float)
    numbers = numbers.mask(np.isinf(numbers))
    if is_time:
        clock = text[~plain].str.extract(f"^{_CLOCK}$").astype(float).dropna(subset=[2])
        numbers[clock.index] = clock.fillna(0) @ [3600, 60, 1]
    strays = filled[numbers.isna()]
    reasons = doubtful[strays.index].map(
        {True: "could be a decimal or thousands: use one decimal mark and no thousands separator"}
    )
    faults = "'" + strays.str[:40] + "' " + reasons.astype("str").fillna("is not a number")
    return numbers.reindex(cells.index), faults


def _without_grouping(text: pd.Series) -> pd.Series:
    """Drop thousands separators that can be nothing else, as in 1.234,5, 1 234 or 1,234,567."""
    endings = {
        r"\.": r"(,[0-9]+|\.[0-9]{3})",
        ",": r"(\.[0-9]+|,[0-9]{3})",
        f"[{_SPACERS}]": "([.,].+)?",
    }
    for group, ending in endings.items():
        grouped = text.str.fullmatch(f"{_LEADING}({group}[0-9]{{3}})+{ending}")
        if grouped.any():
            text = text.mask(grouped, text.str.replace(group, "", regex=True))
    return text


def _doubtful(text: pd.Series, *, separator: str | None, is_time: bool) -> pd.Series:
    """The cells such as 1,234 whose mark the rest of the column does not show to be decimal."""
    comma, point = (text.str.contains(mark, regex=False) for mark in ",.")
    thousands = text.str.fullmatch(f"{_LEADING}[.,][0-9]{{3}}")
    decimal_comma, decimal_point = (comma & ~thousands).any(), (point & ~thousands).any()
    # Counts such as 980 and 1.520, where the separator suggests the other mark for decimals.
    counts = not is_time and text.str.fullmatch(_LEADING).any()
    odd_comma = not decimal_comma and (
        separator == "," or point.any() or (counts and separator != ";")
    )
    odd_point = not decimal_point and (decimal_comma or (counts and separator == ";"))
    return thousands & ((comma & odd_comma) | (point & odd_point))
