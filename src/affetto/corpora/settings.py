"""The `ingestion` section of the settings."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from affetto.corpora.tables import column_name
from affetto.options import Options


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError(f"a scale is [low, high]; got {list(ends)}")
    return ends


Scale = Annotated[tuple[float, float], AfterValidator(_rising)]
Column = Annotated[str, AfterValidator(column_name)]


class Download(Options):
    """One file of a public corpus. It may be a zip or tar archive."""

    url: str
    sha256: str | None = None
    provides: list[Annotated[str, Field(pattern=r"^\w[\w .-]*$")]] = Field(min_length=1)
    """The files or folders that it becomes. It is not fetched where they exist."""


class Demo(Options):
    """The size of the synthetic corpus."""

    tracks: int = Field(default=60, ge=1, le=5000)
    tracks_per_artist: int = Field(default=3, ge=1)
    raters: int = Field(default=24, ge=2, le=1000)
    raters_per_track: int = Field(default=10, ge=1)
    duration_s: float = Field(default=42.5, ge=6, le=600)
    seed: int = Field(default=0, ge=0)


class Ingestion(Options):
    """How to read one corpus. docs/own-corpus.md explains each setting."""

    reader: Literal["open", "demo", "emotify", "soundtracks", "deam", "songs1000"] = "open"
    folder: str | None = None
    group_by: Column | None = None
    scales: dict[Column, Scale] = Field(default_factory=dict)
    curve_scales: dict[Column, Scale] = Field(default_factory=dict)
    listener_columns: list[Column] = Field(default_factory=list)
    repeats: Literal["refuse", "average"] = "refuse"
    feature_table: str | None = None
    credit: str = ""
    caveat: str = ""
    downloads: list[Download] = Field(default_factory=list)
    demo: Demo = Demo()
