"""The answers as a corpus in the open format, under the raters' pseudonyms."""

import io
import shutil
import tempfile
import zipfile
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import yaml

from affetto.errors import DataError
from affetto.files import replacing
from affetto.survey import tables
from affetto.survey.survey import Survey
from affetto.text import inert

SETTINGS = "parameters.yml"
_HEADER = "# Written by Affetto's survey export, format 1. The next export replaces it.\n"


def corpus_tables(survey: Survey) -> dict[str, pd.DataFrame]:
    """By file stem. Check clips and rejected participants are left out."""
    with survey.store.reading() as db:
        raters = tables.raters(db).query("status == 'active'").drop(columns="status")
        rated = {
            read.__name__: read(db) for read in (tables.ratings, tables.curves, tables.segments)
        }
        known = [row["track"] for row in db.execute("SELECT track FROM tracks")]
    rated = {
        name: table[table["track"].isin(known) & table["rater"].isin(raters["rater"])]
        for name, table in rated.items()
    }
    rated = {name: table for name, table in rated.items() if len(table)}
    if not rated:
        raise DataError(f"{survey.path.name} has no ratings to export yet")
    names = sorted({track for table in rated.values() for track in table["track"].unique()})
    tracks = pd.DataFrame(
        {"track": name} | (asdict(survey.tracks[name]) if name in survey.tracks else {})
        for name in names
    ).filter(["track", "artist", "title", "genre", "split"])
    found = {"tracks": tracks, **rated, "raters": raters}
    return {name: table.dropna(axis=1, how="all") for name, table in found.items()}


def export(survey: Survey, folder: Path) -> dict[str, pd.DataFrame]:
    """Write the corpus with its audio. An earlier export is replaced; nothing else is."""
    folder = folder.resolve()
    if folder.exists() and not _is_replaceable(folder):
        raise DataError(f"{folder} holds other things than an earlier export: name another folder")
    found = corpus_tables(survey)
    sources = {n: survey.tracks[n].source for n in found["tracks"]["track"] if n in survey.tracks}
    if any(source.resolve().is_relative_to(folder) for source in sources.values()):
        raise DataError(f"{folder} holds the study's own music: name another folder")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as scratch:
            new = Path(scratch, "new")
            (new / "audio").mkdir(parents=True)
            for name, source in sources.items():
                shutil.copyfile(source, new / "audio" / f"{name}{source.suffix}")
            for name, table in found.items():
                _safe(table).to_csv(new / f"{name}.csv", index=False)
            (new / SETTINGS).write_text(_settings(survey, found, str(folder)), encoding="utf-8")
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            new.rename(folder)
    except OSError as error:
        raise DataError(f"{folder} cannot be written: {error}") from None
    return found


def register(survey: Survey, folder: Path, project: Path) -> Path | None:
    """Declare an exported corpus in the project's conf/local, if `project` is one."""
    if not (project / "conf" / "base" / "parameters_corpora.yml").is_file():
        return None
    path = project / "conf" / "local" / f"parameters_{survey.name}.yml"
    if path.exists() and not _is_ours(path):
        raise DataError(f"{path} is not an export's: add {folder / SETTINGS} to it yourself")
    with replacing(path) as scratch:
        shutil.copyfile(folder / SETTINGS, scratch)
    return path


def archive(survey: Survey) -> bytes:
    """The tables and settings as a zip file, without the audio."""
    found, content = corpus_tables(survey), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, table in found.items():
            with zipped.open(f"{survey.name}/{name}.csv", "w") as file:
                _safe(table).to_csv(file, index=False)
        zipped.writestr(f"{survey.name}/{SETTINGS}", _settings(survey, found, survey.name))
    return content.getvalue()


def _is_replaceable(folder: Path) -> bool:
    own = {f"{stem}.csv" for stem in ("tracks", "ratings", "curves", "segments", "raters")}
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    return not names or (names <= {*own, "audio", SETTINGS} and _is_ours(folder / SETTINGS))


def _is_ours(settings: Path) -> bool:
    return settings.is_file() and settings.read_text("utf-8", "replace").startswith(_HEADER)


def _safe(table: pd.DataFrame) -> pd.DataFrame:
    """Ids stay as they are, because they must match the audio's names."""
    text = table.select_dtypes(exclude="number").columns.difference(tables.KEYS)
    return table.assign(**{name: table[name].map(inert) for name in text})


def _settings(survey: Survey, found: dict[str, pd.DataFrame], folder: str) -> str:
    declared = survey.study.scales
    ingestion = {
        "folder": folder,
        "scales": {n: [*ends] for n, ends in declared.items() if n in found.get("ratings", ())},
        "curve_scales": {name: [-1, 1] for name in declared if name in found.get("curves", ())},
        "caveat": survey.study.caveat,
    }
    entry = {"corpora": {survey.name: {"ingestion": {k: v for k, v in ingestion.items() if v}}}}
    return _HEADER + yaml.safe_dump(entry, default_flow_style=None, sort_keys=False)
