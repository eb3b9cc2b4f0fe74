"""The one reader for tables that people save: CSV in any dialect, or an Excel workbook."""

import csv
import datetime
import io
import itertools
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from affetto.corpora.cells import as_numbers, cell_error, parse_numbers
from affetto.errors import DataError
from affetto.text_files import check_size, read_text

TABLE_SUFFIXES = (".csv", ".xlsx", ".tsv")
TEXT_COLUMNS = frozenset({"track", "rater", "artist", "title", "genre", "split", "label"})
ALIASES = {
    **dict.fromkeys(["track_id", "trackid", "song", "song_id", "file", "filename"], "track"),
    **dict.fromkeys(["file_name", "stimulus", "stimulus_id", "clip", "clip_id"], "track"),
    **dict.fromkeys(["rater_id", "raterid", "participant", "participant_id", "listener"], "rater"),
    **dict.fromkeys(["listener_id", "subject", "subject_id", "annotator", "worker_id"], "rater"),
    **dict.fromkeys(["time", "time_sec", "time_seconds", "seconds", "frametime"], "time_s"),
    **dict.fromkeys(["start", "start_time", "start_time_s"], "start_s"),
    **dict.fromkeys(["end", "end_time", "end_time_s"], "end_s"),
}
"""Other headers that people give to the columns of the open format."""
MAX_BYTES = 1 << 30
HEADER_WITHIN_ROWS = 50

# Formats that are not read, and what Windows makes of a name while it hides extensions.
_MISSAVED = (".xls", ".xlsm", ".ods", ".numbers", ".txt", ".csv.csv", ".csv.txt", ".csv.xlsx")
_SEPARATORS = ",;\t|"
_WITH_RANGE = re.compile(r"([^(\[]+)[(\[]\W?\d+\D{1,6}\d+[)\]]\s*")  # "Valence (1-7)"
# Cells move to Arrow in batches, so that few Python strings are alive at once.
_BATCH_CELLS = 100_000
_PADDING = " \t\r\n\0\N{ZERO WIDTH SPACE}"

# The line on which a row starts, and its cells.
_Row = tuple[int, list[str]]


def read_table(
    path: Path,
    *,
    required: Collection[str] = (),
    numbers: Collection[str] = (),
    text: Collection[str] | None = TEXT_COLUMNS,
    aliases: Mapping[str, str] | None = None,
    ragged: bool = False,
) -> pd.DataFrame:
    """Read a table, indexed by line, with its headers as `column_name` spells them.

    The header is the row that names the `required` columns, so a title may stand above it.
    Columns in `numbers` must hold numbers or gaps, those in `text` stay text (007 is not 7), and
    any other becomes float if it can. With `text=None` all stay text. `aliases` maps other headers
    to the wanted ones, also where a range in brackets follows them. A cell that has no header is
    an error, unless the table is `ragged`.
    """
    aliases = aliases or {}
    is_workbook = path.suffix.lower() == ".xlsx"
    try:
        readings = _sheets(path) if is_workbook else _dialects(path)
        reading, header, rows = _find_header(readings, required, aliases)
        names = _check_header(header, required, aliases, path)
        if is_workbook:
            _check_other_sheets(readings, reading, names, aliases, path)
        lines, columns = _collect(rows, header, names, path, ragged=ragged)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}") from None
    except (csv.Error, ParseError) as error:
        raise DataError(f"{path} is damaged, or is not a table: {error}") from None
    text = set(columns) if text is None else text
    for name in columns.keys() - text:
        columns[name] = _plain(columns[name], reading)
    table = pa.table(columns).to_pandas().set_axis(pd.Index(lines, name="line"))
    table.attrs["separator"] = reading
    for name, cells in columns.items():
        if name in text or cells.type == pa.float64():
            continue
        if name in numbers:
            table[name] = as_numbers(table[name], path)
        else:
            parsed, strays = parse_numbers(table[name])
            table[name] = parsed if strays.empty else table[name]
    return table


def find_table(folder: Path, stem: str) -> Path | None:
    """The file `stem`.csv, .xlsx or .tsv in `folder`, in any letter case."""
    files = sorted(folder.glob("*"))
    found, missaved = (
        [path for path in files if path.name.lower() in {stem + suffix for suffix in suffixes}]
        for suffixes in (TABLE_SUFFIXES, _MISSAVED)
    )
    if missaved and not found:
        raise DataError(f"{missaved[0]} is not read: save it as {stem}.csv or {stem}.xlsx")
    if len(found) > 1:
        raise DataError(f"{folder} has both {found[0].name} and {found[1].name}: keep one of them")
    return found[0] if found else None


def column_name(header: str) -> str:
    """A header in lower case with underscores: " Time (s)" is `time_s`."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"(?:[^\w.]|_)+", "_", folded).strip("_.")


def _dialects(path: Path) -> dict[str, Iterator[_Row]]:
    """The file's rows as each separator would split them."""
    content = tidy(read_text(path, max_bytes=MAX_BYTES)).encode()
    return {separator: _split(content, separator) for separator in _SEPARATORS}


def tidy(text: str) -> str:
    """Make text that looks the same be the same."""
    spaced = text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{BYTE ORDER MARK}", "")
    return unicodedata.normalize("NFC", spaced)


def _split(content: bytes, separator: str) -> Iterator[_Row]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, width = 1, 0
    for cells in reader:
        # A quote that is never closed would otherwise swallow the rows below it without a word.
        if reader.line_num > line and any(_holds_rows(cell, separator, width) for cell in cells):
            raise csv.Error(f"line {line} opens a quote that is not closed on that line")
        yield line, cells
        line, width = reader.line_num + 1, len(cells) or width


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    return width > 1 and any(row.count(separator) == width - 1 for row in cell.splitlines()[1:])


def _sheets(path: Path) -> dict[str, Iterator[_Row]]:
    """The rows of each of the workbook's sheets."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_size(unpacked, path, max_bytes=MAX_BYTES)
            if member := archive.testzip():  # Rows are unpacked later, one by one.
                raise zipfile.BadZipFile(member)
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError):
        raise DataError(
            f"{path} is not an Excel workbook, or is damaged or locked: save it again as .xlsx"
        ) from None
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size.
    return {
        sheet.title: enumerate(([_shown(cell) for cell in row] for row in sheet.iter_rows()), 1)
        for sheet in book.worksheets
    }


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.time) and "s" not in cell.number_format:
        return f"{value:%Hh%M}"  # Excel takes a typed 1:30 for an hour and a half.
    return "" if value is None else tidy(str(value))


def _names(cells: list[str], aliases: Mapping[str, str]) -> list[str]:
    names = [column_name(cell) for cell in cells]
    present = set(names)
    for position, name in enumerate(names):
        wanted = aliases.get(name)
        if not wanted and (ranged := _WITH_RANGE.fullmatch(cells[position])):
            wanted = aliases.get(column_name(ranged[1]))
        if wanted and wanted not in present:
            names[position] = wanted
            present.add(wanted)
    return names


def _find_header(
    readings: Mapping[str, Iterator[_Row]], required: Collection[str], aliases: Mapping[str, str]
) -> tuple[str, _Row, Iterator[_Row]]:
    """The reading and row that look most like a header, and the rows after it."""
    best: tuple[str, _Row, Iterator[_Row]] = ("", (0, []), iter(()))
    best_score = (0, 0)
    for reading, rows in readings.items():
        top: list[_Row] = []
        try:
            top.extend(itertools.islice((row for row in rows if any(row[1])), HEADER_WITHIN_ROWS))
        except csv.Error as error:  # It counts only if this turns out to be the file's separator.
            rows = _failing(error)
        for position, row in enumerate(top):
            names = set(_names(row[1], aliases))
            words = sum(any(map(str.isalpha, name)) for name in names)
            score = (len(names.intersection(required)), words)
            if score > best_score:
                best_score, best = score, (reading, row, itertools.chain(top[position + 1 :], rows))
            if required and score[0] == len(required) and words > 1:
                return best
    return best


def _failing(error: Exception) -> Iterator[_Row]:
    yield from ()
    raise error


def _check_header(
    header: _Row, required: Collection[str], aliases: Mapping[str, str], path: Path
) -> list[str]:
    names = _names(header[1], aliases)
    named = pd.Index([name for name in names if name])
    if named.empty:
        raise DataError(f"{path} is empty, or has no row of column names")
    if missing := [name for name in required if name not in named]:
        raise DataError(
            f"{path} has no column {', '.join(missing)}; "
            f"line {header[0]} has {', '.join(named[:12])[:300]}"
        )
    if named.has_duplicates:
        repeated = named[named.duplicated()][0]
        raise cell_error(path, header[0], repeated, "two columns have this name")
    return names


def _check_other_sheets(
    sheets: Mapping[str, Iterator[_Row]],
    chosen: str,
    names: list[str],
    aliases: Mapping[str, str],
    path: Path,
) -> None:
    """A sheet per rater and a cleaned copy look alike, and reading only one would lose the rest."""
    wanted = set(filter(None, names))
    for title, rows in sheets.items():
        top = [] if title == chosen else itertools.islice(rows, HEADER_WITHIN_ROWS)
        if any(wanted.issubset(_names(cells, aliases)) for _, cells in top):
            raise DataError(
                f"{path}: the sheets {chosen!r} and {title!r} have the same columns. "
                "Put all rows on one sheet, and remove the other"
            )


def _collect(
    rows: Iterator[_Row], header: _Row, names: list[str], path: Path, *, ragged: bool
) -> tuple[np.ndarray, dict[str, pa.ChunkedArray]]:
    """The lines that hold data, and the text of each named column."""
    width = len(names)
    batches = []
    lines: list[int] = []
    cells: list[str] = []
    for line, row in rows:
        if len(row) > width and not ragged and "".join(row[width:]).strip():
            raise DataError(
                f"{path}, line {line}: it has more cells than the header's {width}. "
                "Put quotes around a value that holds the separator"
            )
        if any(row) and row != header[1]:  # Files that were joined repeat their header.
            lines.append(line)
            cells += row if len(row) == width else (row + [""] * width)[:width]
        if len(cells) >= _BATCH_CELLS:
            batches.append(_batch(lines, cells, names))
            lines, cells = [], []
    kept, parts = zip(*batches, _batch(lines, cells, names), strict=True)
    columns = {name: pa.chunked_array([part[name] for part in parts]) for name in parts[0]}
    return np.concatenate(kept), columns


def _batch(
    lines: list[int], cells: list[str], names: list[str]
) -> tuple[np.ndarray, dict[str, pa.Array]]:
    width = len(names)
    flat = pc.utf8_trim(pa.array(cells, pa.large_string()), _PADDING)
    filled = pc.not_equal(flat, "").to_numpy(zero_copy_only=False).reshape(-1, width)
    named = [at for at, name in enumerate(names) if name]
    kept = np.flatnonzero(filled[:, named].any(axis=1))
    columns = {
        names[at]: flat.take(pa.array(kept * width + at, mask=~filled[kept, at])) for at in named
    }
    return np.array(lines, int)[kept], columns


def _plain(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    """The cells as floats if all are plain numbers (a quick test), or else unchanged."""
    try:
        floats = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return cells
    values = floats.to_numpy()
    if separator == ";" and _may_be_thousands(values[np.isfinite(values)]):
        return cells
    return cells if np.isinf(values).any() else floats


def _may_be_thousands(values: np.ndarray) -> bool:
    parts = abs(values[values % 1 > 0])
    return 0 < len(parts) < len(values) and all((parts > 1) & (parts == parts.round(3)))
