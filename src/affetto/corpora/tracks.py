"""Tying tracks to their files, and deciding which of them a fold must keep together."""

import hashlib
import logging
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from affetto.audio.decode import AUDIO_SUFFIXES
from affetto.errors import DataError

logger = logging.getLogger(__name__)

NO_NAME = ["", "n/a", "na", "-", "?", "unknown", "unknown artist", "[unknown]"]


def files_by_stem(folder: Path, suffixes: Collection[str] = AUDIO_SUFFIXES) -> dict[str, Path]:
    """The files in and below `folder`, by name without suffix. Hidden files do not count."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder.absolute()):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            path = Path(parent, name)
            if path.suffix.lower() not in suffixes or name.startswith("."):
                continue
            stem = unicodedata.normalize("NFC", path.stem)
            if stem in found:
                raise DataError(f"{found[stem]} and {path} both stand for {stem}: rename one")
            found[stem] = path
    return found


def match_ids(ids: Iterable[str], known: Collection[str], *, paths: bool = True) -> dict[str, str]:
    """Each id that stands for exactly one of `known`, with that one.

    An id may differ from it as `loose_id` allows. With `paths`, it may also be the path of an audio
    file, unless it is only the folder that tells two ids apart.
    """
    ids, exact = set(ids), set(known)
    alike = defaultdict(list)
    for name in exact:
        alike[loose_id(name)].append(name)
    files = {
        name: loose_id(re.split(r"[/\\]", name)[-1])
        for name in ids - exact
        if paths and Path(name).suffix.lower() in AUDIO_SUFFIXES
    }
    namesakes = Counter(files.values())
    matches = {name: name for name in ids & exact}
    for name in ids - exact:
        candidates = alike.get(loose_id(name), [])
        if not candidates and name in files and namesakes[files[name]] == 1:
            candidates = alike.get(files[name], [])
        if len(candidates) == 1:
            matches[name] = candidates[0]
    return matches


def loose_id(name: str) -> str:
    """An id without letter case, audio suffix, and the zeros that a spreadsheet drops or adds."""
    folded = fold_name(name)
    stem, dot, suffix = folded.rpartition(".")
    if dot + suffix in AUDIO_SUFFIXES or (stem.isdigit() and suffix == "0"):
        folded = stem
    return folded.lstrip("0") if folded.isdigit() else folded


def fold_name(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


def spelt_alike(names: pd.Series) -> pd.Series:
    """Give names that differ only in letter case or spaces the spelling that comes first."""
    return names.groupby(names.map(fold_name, na_action="ignore")).transform("first").astype("str")


def paths_of(tracks: pd.Series, files: dict[str, Path]) -> pd.Series:
    """Each track's file as text, or a gap. A track's very name comes before one that is like it."""
    matches = match_ids(tracks.dropna(), files)
    claims = Counter(matches.values())
    paths = {
        track: str(files[stem])
        for track, stem in matches.items()
        if track == stem or claims[stem] == 1
    }
    return tracks.map(paths).astype("str")


def with_groups(tracks: pd.DataFrame, *, by: str) -> pd.DataFrame:
    """Add `recording` where the reader gave none, and `group`.

    A group joins the tracks that share a value of `by`, a recording or the bytes of their audio.
    """
    tracks = tracks.reset_index(drop=True)
    recording = tracks.get("recording", pd.Series(index=tracks.index, dtype="str"))
    content = _content(tracks["audio"], always=recording.isna())
    names = pd.Series(index=tracks.index, dtype="str")
    if by in tracks and by != "track":
        names = tracks[by].astype("str").map(fold_name, na_action="ignore").astype("str")
        names = names.mask(names.isin(NO_NAME))
    component = _components([names, recording, content])
    own = tracks["track"] if names.isna().all() else "track " + tracks["track"]
    group = names.fillna(own).groupby(component).transform("min")
    return tracks.assign(group=group, recording=recording.fillna("sha256:" + content.str[:32]))


def _content(audio: pd.Series, *, always: pd.Series) -> pd.Series:
    """Digests of the files in `always`, and of those whose size says that they may be copies."""
    paths = audio.dropna()
    paths = paths[[Path(path).is_file() and os.access(path, os.R_OK) for path in paths]]
    sizes = paths.map(os.path.getsize)
    wanted = (sizes.duplicated(keep=False) | always[paths.index]) & (sizes.astype(int) > 0)
    return paths[wanted].map(_digest).reindex(audio.index).astype("str")


def _digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _components(links: list[pd.Series]) -> np.ndarray:
    """Number the sets of rows that are connected by an equal value in any of `links`."""
    size = len(links[0])
    rows = pd.Series(np.arange(size))
    firsts = pd.concat([rows.groupby(link).transform("first").dropna() for link in links])
    edges = (np.ones(len(firsts)), (firsts.index.to_numpy(), firsts.to_numpy(int)))
    return connected_components(coo_array(edges, shape=(size, size)), directed=False)[1]
