"""An open corpus's `segments/` folder of files from annotation tools."""

import unicodedata
from pathlib import Path

import pandas as pd

from affetto.corpora.tracks import files_by_stem
from affetto.errors import DataError
from affetto.segmentation.formats import SUFFIXES, read_segments


def read_segment_files(folder: Path, *, only_rater: str) -> pd.DataFrame:
    """Read `<track>/<rater>.<ext>`, and `<track>.<ext>` where a track has one file.

    Returns the columns of `segments.csv`, and `file`.
    """
    tables = []
    entries: dict[str, Path] = {}
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            track, files = entry.name, files_by_stem(entry, SUFFIXES)
        else:
            track, files = (
                entry.stem,
                {only_rater: entry} if entry.suffix.lower() in SUFFIXES else {},
            )
        if files and entries.setdefault(track, entry) != entry:
            raise DataError(
                f"{entries[track]} and {entry} both stand for {track}: "
                f"give each rater a file in {folder / track}"
            )
        for rater, path in files.items():
            table = read_segments(path)
            if "rater" not in table:
                table["rater"] = rater
            elif entry.is_dir():  # Each JAMS file numbers its own unnamed raters.
                several = table["rater"].nunique() > 1
                table["rater"] = f"{rater}:" + table["rater"] if several else rater
            tables.append(table.assign(track=unicodedata.normalize("NFC", track), file=str(path)))
    if not tables:
        raise DataError(
            f"{folder} has no files <track>/<rater> that end in {', '.join(sorted(SUFFIXES))}"
        )
    return pd.concat(tables, ignore_index=True)
