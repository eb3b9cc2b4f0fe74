"""Turns the defaults, a corpus's entry, presets and `--params` into each corpus's settings."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import Field, field_validator

from affetto.errors import SettingsError
from affetto.options import Options, merge, parse
from affetto.pipelines import cleaning, ingestion
from affetto.pipelines.tasks import find_tasks
from affetto.yaml_files import NumberLoader, read_yaml

SECTIONS: dict[str, type[Options]] = {
    "ingestion": ingestion.Settings,
    "cleaning": cleaning.Settings,
    **{name: task.Settings for name, task in find_tasks().items()},
}

# Notepad may add .txt, and then hides it.
_SETTINGS_FILE = re.compile(r"\.(ya?ml|json)(\.txt)?$", re.IGNORECASE)

Entries = dict[str, dict[str, Any]]


class Shared(Options):
    """The settings that are the same for every corpus."""

    raw: str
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
        self._declared: set[str] = set()
        super().__init__(conf_source, custom_resolvers={"project_root": lambda: root}, **options)

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters" and key not in self:
            try:
                parameters = super().__getitem__(key)
            except (OmegaConfBaseException, ValueError) as error:
                fault = str(error).partition("\n    object_type")[0]
                raise SettingsError(f"the parameters in {self.conf_source}: {fault}") from None
            except TypeError:  # OmegaConf does not say where.
                raise SettingsError(
                    "a parameter is a list where conf/base has `name: value` lines, or the reverse"
                ) from None
            self._check_typed_corpora()
            self[key] = resolve(parameters, self.runtime_params or {})
        return super().__getitem__(key)

    def _check_typed_corpora(self) -> None:
        """A misspelt name would declare a new corpus, and leave the intended one unchanged."""
        typed = (self.runtime_params or {}).get("corpora")
        for name, entry in typed.items() if isinstance(typed, dict) else []:
            only_adjusts = entry and isinstance(entry, dict) and "ingestion" not in entry
            if only_adjusts and name not in self._declared:
                raise SettingsError(
                    f"corpora.{name}: there is no such corpus; "
                    f"there are {', '.join(sorted(self._declared))}"
                )

    def _read_dir_configs(
        self, conf_path: str, patterns: Iterable[str], key: str, processed: set[Path], *rest: Any
    ) -> dict[Path, DictConfig]:
        """Read parameters with `read_yaml`. Kedro has no public place to exchange its parser."""
        if key != "parameters" or not Path(conf_path).is_dir():
            return super()._read_dir_configs(conf_path, patterns, key, processed, *rest)
        found = {
            Path(file) for pattern in patterns for file in self._fs.glob(f"{conf_path}/{pattern}")
        }
        configs = {
            path: OmegaConf.create(_with_empty_sections(read_yaml(path, NumberLoader)))
            for path in sorted(found)
            if _SETTINGS_FILE.search(path.name) and not self._is_hidden(str(path))
        }
        processed.update(configs)
        self._declared.update(*(config.get("corpora", {}) for config in configs.values()))
        self._check_duplicates(key, configs)
        return configs


def _with_empty_sections(values: dict[str, Any], place: tuple[str, ...] = ()) -> dict[str, Any]:
    """A heading with nothing under it changes nothing. As null it would erase conf/base's."""
    filled = dict(values)
    for key, value in values.items():
        if _is_heading(*place, key) and isinstance(value, list):
            raise SettingsError(
                f"{'.'.join([*place, key])}: lines of the form `name: value` belong under it, "
                "without a dash or square brackets"
            )
        if _is_heading(*place, key) and isinstance(value, dict | None):
            filled[key] = _with_empty_sections(value or {}, (*place, key))
    return filled


def _is_heading(first: str, *below: str) -> bool:
    if first in ("corpora", "presets"):
        return len(below) < 2 or (len(below) == 2 and below[1] in SECTIONS)
    return not below and first in ("feature_sets", "models", "release", *SECTIONS)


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
        typed_for_corpus = command_line.get("corpora", {}).get(name) or {}
        merged = merge(defaults, entry or {}, *presets, typed, typed_for_corpus)
        for section, kind in SECTIONS.items():
            try:
                parse(kind, merged[section], key=f"corpora.{name}.{section}")
            except SettingsError:
                parse(kind, defaults[section], key=section)  # The fault may not be this corpus's.
                raise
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
