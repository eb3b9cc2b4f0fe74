"""Reading segment annotations from the files that the field's tools write.

A file holds intervals, or instants that each start a segment. Valence and arousal are read from
labels such as `v=7 a=3`, `V7 A3` or `7, 3` (valence first), and stay on the file's own scale.
"""

import csv
import json
import math
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from affetto.corpora.cells import cell_error
from affetto.corpora.tables import ALIASES, HEADER_WITHIN_ROWS, column_name, read_table, tidy
from affetto.emotions import SCALES
from affetto.errors import DataError
from affetto.segmentation.emotion import TRANSITION
from affetto.text_files import check_size, read_text

SUFFIXES = frozenset({".svl", ".xml", ".csv", ".tsv", ".txt", ".lab", ".jams"})
MAX_BYTES = 50 << 20

_Row = tuple[float, float, str]
_INTERVAL = ["start_s", "end_s", "label"]
_STARTS = ["start_s", "start", "start_time", "onset", "time", "time_s", "timestamp"]
_COLUMNS = {
    **ALIASES,
    **dict.fromkeys(_STARTS, "start_s"),
    **dict.fromkeys(["name", "section", "text"], "label"),
    **{"offset": "end_s", "duration": "duration_s"},
}
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_NAMED = {
    scale: re.compile(rf"(?<![a-z])(?:{scale}|{scale[:3]}|{scale[0]})\s*[:=]?\s*({_NUMBER})", re.I)
    for scale in SCALES
}
_DATA = re.compile(r'[\s"]*[-+.]?\d')
_PAIR = re.compile(rf"\(?({_NUMBER})\s*[,;/ ]\s*({_NUMBER})\)?")
_TRANSITION_MARK = re.compile(r"(t|tr|trans|transition|transitional|unstable)\.?", re.I)


def read_segments(path: Path, *, duration_s: float | None = None) -> pd.DataFrame:
    """Read a Sonic Visualiser layer (XML or text), or a SALAMI, Audacity, `.lab` or JAMS file.

    Returns `start_s, end_s, label`, and `valence, arousal, rater` where the file has them. A last
    instant that is not labelled `End` starts a segment that lasts until `duration_s`, or has no
    length where that is not given.
    """
    suffix = path.suffix.lower()
    try:
        if suffix not in SUFFIXES:
            raise ValueError(f"its name must end in one of {', '.join(sorted(SUFFIXES))}")
        if suffix in (".svl", ".xml"):
            check_size(path.stat().st_size, path, max_bytes=MAX_BYTES)
            return _table(_layer(ElementTree.parse(path).getroot()), duration_s)
        content = tidy(read_text(path, max_bytes=MAX_BYTES))
        if suffix == ".jams":
            return _jams(json.loads(content))
        if _has_header(content):
            return _by_header(path, duration_s)
        return _table(_text(content, suffix), duration_s)
    except OSError as error:
        reason = str(error.strerror)
    except (KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
        reason = f"a field that the format requires is missing or malformed ({error})"
    except (ValueError, RecursionError, csv.Error, ElementTree.ParseError) as error:
        reason = str(error)
    raise DataError(f"{path} cannot be read as segments: {reason}")


def _layer(root: ElementTree.Element) -> list[_Row]:
    models = root.findall("data/model[@type='sparse']")
    if len(models) != 1:
        raise ValueError(f"it holds {len(models)} annotation layers; export exactly one")
    rate = float(models[0].attrib["sampleRate"])
    rows = []
    for point in root.iterfind("data/dataset/point"):
        start = float(point.attrib["frame"])
        end = start + float(point.get("duration", 0))
        rows.append((start / rate, end / rate, point.get("label", "")))
    return rows


def _has_header(content: str) -> bool:
    above = takewhile(lambda line: not _DATA.match(line), content.splitlines()[:HEADER_WITHIN_ROWS])
    cells = (cell for line in above for cell in re.split("[,;\t|]", line))
    return any(_COLUMNS.get(column_name(cell)) == "start_s" for cell in cells)


def _by_header(path: Path, duration_s: float | None) -> pd.DataFrame:
    numbers = ["start_s", "end_s", "duration_s", *SCALES]
    table = read_table(path, required=["start_s"], numbers=numbers, aliases=_COLUMNS)
    for column in table.columns.intersection([*numbers[:3], "rater"]):
        if table[column].hasnans:
            raise cell_error(path, table[column].isna().idxmax(), column, "the cell is empty")
    rated = table.filter(SCALES)
    rows = rated.assign(
        start_s=table["start_s"],
        end_s=table.get("end_s", table["start_s"] + table.get("duration_s", 0)),
        label=table.get("label", ""),
    )[[*_INTERVAL, *rated]].fillna({"label": ""})
    if "rater" not in table or rows.empty:
        return _table(rows, duration_s)
    raters = rows.groupby(table["rater"])
    return _of_raters({str(name): _table(own, duration_s) for name, own in raters})


def _text(content: str, suffix: str) -> list[_Row]:
    """The rows of a file without a header, whose columns must show what they are."""
    lines: list[tuple[int, list[str]]] = []
    header = ""
    for number, fields in _fields(content, suffix):
        if not lines and number <= HEADER_WITHIN_ROWS and _is_heading(fields):
            header = "".join(fields[1:2]).lower()
        elif _is_number(fields[0]):
            lines.append((number, fields))
        else:
            start = fields[0][:40]
            raise ValueError(f"line {number}: {start!r} is not a time in seconds, such as 12.5")
    intervals = suffix == ".lab" or header.startswith("end")
    rows = [fields for _, fields in lines]

    def numeric(column: int) -> bool:
        return all(len(row) > column and _is_number(row[column]) for row in rows)

    def spans(row: list[str]) -> bool:
        return len(row) > 1 and _is_number(row[1]) and float(row[1]) >= float(row[0])

    chained = len(rows) > 1 and all(map(spans, rows))
    intervals |= chained and all(abs(float(a[1]) - float(b[0])) <= 0.02 for a, b in pairwise(rows))
    if not intervals and numeric(1) and numeric(2) and any(len(row) > 3 for row in rows):
        # A region layer: time, value, duration, label.
        return [(float(r[0]), float(r[0]) + float(r[2]), " ".join(r[3:])) for r in rows]
    wide = any(len(row) > 2 for row in rows)
    # Without a third column, the second may be the number of an instant, which overlaps the next.
    if all(map(spans, rows)) and (
        wide or intervals or all(float(a[1]) <= float(b[0]) + 0.02 for a, b in pairwise(rows))
    ):
        return [(float(row[0]), float(row[1]), " ".join(row[2:])) for row in rows]
    # A time-value layer has a small value where intervals have an end, in most of its rows.
    if wide and (intervals or sum(map(spans, rows)) > max(2, 0.5 * len(rows))):
        number = next(number for number, fields in lines if not spans(fields))
        raise ValueError(f"line {number}: the start is not followed by an end at or after it")
    label_at = 2 if wide and numeric(1) else 1
    return [(float(row[0]), float(row[0]), " ".join(row[label_at:])) for row in rows]


def _fields(content: str, suffix: str) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that holds data, with its number."""
    for number, line in enumerate(content.splitlines(), start=1):
        # Audacity continues a label on a line that starts with a backslash.
        if not line.strip(" \t,;") or line.lstrip().startswith(("#", "\\")):
            continue
        if "\t" in line or suffix == ".csv":
            delimiter = "\t" if "\t" in line else ";" if re.match(r"[^;\"]*\d;", line) else ","
            fields = next(csv.reader([line.lstrip()], delimiter=delimiter, skipinitialspace=True))
        else:
            fields = line.split(maxsplit=2)
        # Once the line is split, a comma in a number is its decimal mark, unless it is the label.
        *numbers, last = (field.strip() for field in fields)
        numbers = [re.sub(r"^(\d+),(\d+)$", r"\1.\2", field) for field in numbers]
        yield number, [*numbers, re.sub(r"^(\d+),(\d{3,})$", r"\1.\2", last)]


def _is_heading(fields: list[str]) -> bool:
    """A title or unknown names of columns, as against a row whose first time is faulty."""
    has_end = len(fields) > 2 and _is_number(fields[1])
    return not (has_end or _DATA.match(fields[0]) or fields[0].lower() in ("", "nan", "na", "n/a"))


def _is_number(field: str) -> bool:
    try:
        return math.isfinite(float(field))
    except ValueError:
        return False


def _jams(document: dict[str, Any]) -> pd.DataFrame:
    """One rater per annotation. Where a rater has several levels, each is named by its level."""
    annotations = [
        annotation
        for annotation in document["annotations"]
        if annotation["namespace"].startswith("segment_")
        or annotation["namespace"] == "mood_thayer"
    ]
    if not annotations:
        raise ValueError("it holds no annotation in a segment namespace")
    levels = len({annotation["namespace"] for annotation in annotations}) > 1
    tables: dict[str, pd.DataFrame] = {}
    for number, annotation in enumerate(annotations, start=1):
        annotator = annotation.get("annotation_metadata", {}).get("annotator") or {}
        rater = str(annotator.get("name") or annotator.get("id") or number)
        rater += f":{annotation['namespace']}" if levels else ""
        rows = [
            (float(item["time"]), item["time"] + float(item["duration"]), _label(item["value"]))
            for item in annotation["data"]
        ]
        duration_s = document.get("file_metadata", {}).get("duration")
        tables[f"{rater}:{number}" if rater in tables else rater] = _table(rows, duration_s)
    return _of_raters(tables)


def _of_raters(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([rows.assign(rater=name) for name, rows in tables.items()], ignore_index=True)


def _label(value: Any) -> str:
    if isinstance(value, list):  # mood_thayer: valence, then arousal.
        return "v={:f} a={:f}".format(*value)
    return "" if value is None else str(value)


def _table(rows: list[_Row] | pd.DataFrame, duration_s: float | None) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=_INTERVAL) if isinstance(rows, list) else rows
    table = table.sort_values(_INTERVAL, ignore_index=True)
    if table.empty:
        raise ValueError("it holds no segments")
    valid = table.start_s.between(0, table.end_s) & table.end_s.lt(math.inf)
    if not valid.all():
        start, end, _ = table[_INTERVAL][~valid].iloc[0]
        raise ValueError(f"a segment runs from {start:g} s to {end:g} s")
    table["label"] = table.label.str.strip()
    if (table.start_s == table.end_s).all():
        last = table.iloc[-1]
        table["end_s"] = table.start_s.shift(-1, fill_value=max(duration_s or 0, last.start_s))
        if last.label.lower() == "end" and len(table) > 1:
            table = table.iloc[:-1]
    return _with_ratings(table) if list(table) == _INTERVAL else table


def _with_ratings(table: pd.DataFrame) -> pd.DataFrame:
    ratings = pd.DataFrame(
        {scale: table.label.str.extract(pattern)[0] for scale, pattern in _NAMED.items()}
    )
    marked = table.label.map(lambda label: bool(_TRANSITION_MARK.fullmatch(label)))
    pairs = table.label.map(_PAIR.fullmatch)
    # Sections are also called "A1", "T" or "16/2", so one rating or one pair proves nothing.
    if pairs.notna().any() and (pairs.notna() | marked | table.label.eq("")).all():
        ratings[:] = table.label.str.extract(_PAIR).to_numpy()
    elif not ratings.notna().all(axis=1).any():
        return table
    return table.assign(label=table.label.mask(marked, TRANSITION)).join(ratings.astype(float))
