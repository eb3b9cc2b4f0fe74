"""Turns the defaults, a corpus's entry, presets and `--params` into each corpus's settings."""

import re
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from pydantic import Field, field_validator

from affetto.errors import SettingsError
from affetto.options import Options, parse
from affetto.pipelines import cleaning, ingestion
from affetto.pipelines.tasks import find_tasks

SECTIONS: dict[str, type[Options]] = {
    "ingestion": ingestion.Settings,
    "cleaning": cleaning.Settings,
    **{name: task.Settings for name, task in find_tasks().items()},
}

Entries = dict[str, dict[str, Any]]


class Shared(Options):
    """The settings that are the same for every corpus."""

    raw: str = Field(coerce_numbers_to_str=True)
    seed: int = Field(ge=0, lt=2**31)
    jobs: int
    scheduler: str | None
    preset: str | list[str] | None
    presets: Entries = Field(default_factory=dict)
    corpora: dict[str, dict[str, Any] | None]
    feature_sets: Entries
    models: Entries
    release: dict[str, Any] = Field(default_factory=dict)

    @field_validator("jobs")
    @classmethod
    def _some_jobs(cls, jobs: int) -> int:
        if jobs == 0:
            raise ValueError("must be a number of processes, or -1 for all cores; got 0")
        return jobs


class CorpusConfigLoader(OmegaConfigLoader):
    """Fills in and validates `corpora.<name>.<section>` whenever the parameters are read."""

    def __init__(self, conf_source: str | Path, **options: Any) -> None:
        # MLflow's database is named by a URI, which Kedro does not anchor as it does file paths.
        root = Path(conf_source).resolve().parent.as_posix()
        super().__init__(conf_source, custom_resolvers={"project_root": lambda: root}, **options)

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters" and key not in self:
            self[key] = resolve(super().__getitem__(key), self.runtime_params or {})
        return super().__getitem__(key)


def resolve(parameters: dict[str, Any], command_line: dict[str, Any]) -> dict[str, Any]:
    """Later sources win: defaults, the corpus's entry, each preset in turn, the command line."""
    defaults = {section: parameters.get(section, {}) for section in SECTIONS}
    others = {key: value for key, value in parameters.items() if key not in SECTIONS}
    shared = parse(Shared, others, key="")
    presets = [_preset(name, shared.presets) for name in _names(shared.preset)]
    typed = {section: command_line[section] for section in SECTIONS if section in command_line}
    corpora = {}
    for name, entry in shared.corpora.items():
        if not re.fullmatch(r"\w[\w-]*", name):
            raise SettingsError(f"corpora.{name}: a name may hold only letters, digits, _ and -")
        if name == "release":
            raise SettingsError("corpora.release: that name is taken by the release pipeline")
        _check_sections(entry or {}, key=f"corpora.{name}")
        typed_for_corpus = command_line.get("corpora", {}).get(name, {})
        merged = _merge(defaults, entry or {}, *presets, typed, typed_for_corpus)
        for section, kind in SECTIONS.items():
            blamed = section if section in typed else f"corpora.{name}.{section}"
            parse(kind, merged[section], key=blamed)
        corpora[name] = {"name": name, **merged}
    return shared.model_dump() | {"corpora": corpora}


def _names(preset: str | list[str] | None) -> list[str]:
    return preset.split("+") if isinstance(preset, str) else preset or []


def _preset(name: str, presets: Entries) -> dict[str, Any]:
    if name not in presets:
        raise SettingsError(f"preset: there is no {name!r}; choose from {', '.join(presets)}")
    _check_sections(presets[name], key=f"presets.{name}")
    return presets[name]


def _check_sections(entry: dict[str, Any], *, key: str) -> None:
    for section in entry.keys() - SECTIONS.keys():
        raise SettingsError(f"{key}.{section}: there is no such section; use {', '.join(SECTIONS)}")


def _merge(*sources: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, and any other value replaces what was there."""
    merged: dict[str, Any] = {}
    for source in sources:
        for key, value in source.items():
            both_map = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merge(merged[key], value) if both_map else value
    return merged
