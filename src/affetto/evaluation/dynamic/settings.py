"""The dynamic task's settings."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from affetto.corpora.corpus import Corpus
from affetto.options import Options

Metric = Literal["ccc", "r", "rmse", "tau", "distance"]
Selection = dict[str, list[Annotated[str, Field(coerce_numbers_to_str=True)]]]

BASELINE = "mean_curve"


class Design(Options):
    """Which tracks train and which test. Without `test`, they are cross-validated.

    `train` and `test` give the values that columns of the corpus's tracks must have.
    """

    train: Selection = Field(default_factory=dict)
    test: Selection | None = None
    group_by: str | None = None
    """A column of the tracks to keep together in folds, besides the corpus's own groups."""


class DynamicSettings(Options):
    """See conf/base/parameters_dynamic.yml."""

    features: str
    model: str
    compare_models: list[str]
    compare_features: list[str]
    features_model: str | None
    prediction_files: dict[str, Path]
    feature_files: dict[str, Path]
    windows_s: list[tuple[PositiveFloat, NonNegativeFloat]] = Field(min_length=1)
    protocols: list[str] = Field(min_length=1)
    designs: dict[str, Design]
    folds: int = Field(ge=2)
    min_tracks: int = Field(ge=6)
    start_s: NonNegativeFloat
    rank_by: tuple[Metric, Metric]
    trials: int = Field(ge=0)
    inner_folds: int = Field(ge=2)
    search: dict[str, dict[str, tuple[PositiveFloat, PositiveFloat]]]

    @model_validator(mode="after")
    def _names_are_known_and_distinct(self) -> Self:
        if unknown := [name for name in self.protocols if name not in self.designs]:
            raise ValueError(
                f"protocols: there is no {unknown[0]!r}; choose from {', '.join(self.designs)}"
            )
        models = {self.model, BASELINE, self.features_model, *self.compare_models}
        if taken := [name for name in self.prediction_files if name in models]:
            raise ValueError(f"prediction_files: {taken[0]!r} is the name of a model")
        return self

    def main_features(self, corpus: Corpus) -> str:
        """`auto` is `cues`, unless feature files cover far more tracks than the audio does."""
        if self.features != "auto":
            return self.features
        counts = corpus.tracks.reindex(columns=["audio", "feature_file"]).count()
        return "precomputed" if counts["feature_file"] > 2 * counts["audio"] else "cues"

    def wanted_features(self, corpus: Corpus) -> list[str]:
        names = [self.main_features(corpus), *self.compare_features] if corpus.curve_scales else []
        return [name for name in names if name not in self.feature_files]

    def experiments(self, features: str, protocol: str) -> dict[str, list[str]]:
        """The models to run on each feature set. Comparisons run under the main protocol only."""
        plan = {features: [self.model, BASELINE]}
        if protocol == self.protocols[0]:
            plan[features] += self.compare_models
            if others := [*self.compare_features, *self.feature_files]:
                for name in [features, *others]:
                    plan.setdefault(name, []).append(self.features_model or self.model)
        return {name: list(dict.fromkeys(models)) for name, models in plan.items()}
