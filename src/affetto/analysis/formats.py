"""Writing results, one at a time, as a table for people or as CSV, JSON lines or Parquet."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from affetto.analysis.display import TABLE_HEADER, details, table_row
from affetto.analysis.result import Analysis, Failure
from affetto.analysis.store import Track
from affetto.text import inert, printable

Result = Track | Failure

_ROW_GROUP = 256
_AXES = ("valence", "arousal")


def to_record(result: Result) -> dict[str, Any]:
    """One object of `--format json`."""
    if isinstance(result, Failure):
        return result.to_dict()
    tags = {"title": result.title, "artist": result.artist}
    return {"path": result.analysis.path, **tags, **result.analysis.to_dict()}


def from_record(record: dict[str, Any]) -> Track:
    """The inverse of `to_record`, for a file that was analysed."""
    return Track(Analysis.from_dict(record), record.get("title"), record.get("artist"))


def write_json(results: Iterable[Result], file: TextIO) -> None:
    for result in results:
        print(json.dumps(to_record(result)), file=file, flush=True)


def write_table(results: Iterable[Result], file: TextIO, *, detailed: bool = False) -> None:
    for number, result in enumerate(results):
        lines = [] if number else [TABLE_HEADER]
        if isinstance(result, Failure):
            lines.append(f"failed: {result.path}: {result.error}")
        else:
            lines.append(table_row(result.analysis))
            lines += details(result.analysis) if detailed else []
        print("\n".join(map(printable, lines)), file=file, flush=True)


def write_csv(results: Iterable[Result], file: TextIO) -> None:
    """The curve and the segments' values do not fit in a row, and are left to other formats."""
    example, rows = _peek(map(_flat, results))
    writer = csv.DictWriter(file, [*example, "error"], lineterminator="\n")
    writer.writeheader()
    for row in rows:
        # As "./=a.mp3", a path is no formula and still names the file.
        if inert(row["path"]) != row["path"]:
            row["path"] = f"./{row['path']}"
        # The writer would not quote a lone carriage return, which readers take for a row's end.
        writer.writerow(
            {
                name: inert(value).replace("\r", r"\r") if isinstance(value, str) else value
                for name, value in row.items()
            }
        )
        file.flush()


def write_parquet(results: Iterable[Result], path: Path) -> None:
    """The objects of `write_json` as nested columns, with a column `error`."""
    example, records = _peek(map(to_record, results))
    # Only now, when the workers have started: they could not be forked after Arrow's threads.
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, number = pa.string(), pa.float64()
    numbers = pa.list_(number)
    values = dict.fromkeys(["start_s", "end_s", *_AXES, "strength"], number)
    # These may be empty or null in the first result, so their types cannot be read from it.
    known = dict.fromkeys(["path", "title", "artist", "error"], text) | {
        "curve": pa.struct(dict.fromkeys(["time_s", *_AXES], numbers)),
        "segments": pa.list_(pa.struct(values | {"stable": pa.bool_()})),
        "drivers": pa.struct(dict.fromkeys(_AXES, pa.list_(text))),
    }

    def type_of(value: Any) -> Any:
        if isinstance(value, dict) and value:
            return pa.struct({name: type_of(inner) for name, inner in value.items()})
        return text if isinstance(value, str) else numbers if isinstance(value, tuple) else number

    columns = {name: value for name, value in example.items() if value != {}} | {"error": None}
    schema = pa.schema({name: known.get(name, type_of(value)) for name, value in columns.items()})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        while group := list(islice(records, _ROW_GROUP)):
            for record in group:
                record["path"] = record["path"].encode(errors="backslashreplace").decode()
            writer.write_table(pa.Table.from_pylist(group, schema))


def _peek(rows: Iterator[dict[str, Any]]) -> tuple[dict[str, Any], Iterator[dict[str, Any]]]:
    """The first row that is no failure, which shows the model's columns, and all the rows."""
    failures: list[dict[str, Any]] = []
    for row in rows:
        if "error" not in row:
            return row, chain(failures, [row], rows)
        failures.append(row)
    return dict.fromkeys(["path", *_AXES]), iter(failures)


def _flat(result: Result) -> dict[str, Any]:
    row = to_record(result)
    if isinstance(result, Failure):
        return row
    analysis = result.analysis
    for name in ("gems", "cues", "drivers", "curve", "segments"):
        del row[name]
    for axis in _AXES:
        row[f"{axis}_low"], row[f"{axis}_high"] = row.pop(f"{axis}_interval")
    drivers = {f"{axis}_drivers": "; ".join(analysis.drivers.get(axis, [])) for axis in _AXES}
    boundaries = " ".join(f"{segment.start_s:.1f}" for segment in analysis.segments[1:])
    return row | analysis.gems | analysis.cues | drivers | {"boundaries_s": boundaries}
