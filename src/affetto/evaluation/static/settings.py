"""The static task's settings."""

from typing import Literal

from pydantic import Field

from affetto.corpora.corpus import Corpus
from affetto.features.tables import TABLE
from affetto.options import Options

Protocol = Literal["cleaned", "all_tracks", "official_split"]

BASELINE = "mean"


class StaticSettings(Options):
    """See conf/base/parameters_static.yml."""

    features: str
    model: str
    compare_features: list[str]
    compare_models: list[str]
    protocols: list[Protocol] = Field(min_length=1)
    targets: list[str] | None = Field(min_length=1)
    folds: int = Field(ge=2)
    inner_folds: int = Field(ge=2)
    trials: int = Field(ge=1)
    weigh_by_uncertainty: bool
    coverage: float = Field(gt=0, lt=1)

    def main_features(self, corpus: Corpus) -> str:
        """`auto` is `cues`, unless the corpus's own table covers far more tracks than its audio."""
        if self.features != "auto":
            return self.features
        tabled = 0 if corpus.features is None else len(corpus.features)
        return TABLE if tabled > 2 * corpus.tracks["audio"].notna().sum() else "cues"

    def wanted_features(self, corpus: Corpus) -> list[str]:
        return [self.main_features(corpus), *self.compare_features] if corpus.scales else []

    def experiments(self, corpus: Corpus, protocol: Protocol) -> list[tuple[str, str]]:
        """(features, model) pairs. Comparisons run under the main protocol only."""
        features = self.main_features(corpus)
        pairs = [(features, self.model), (features, BASELINE)]
        if protocol == self.protocols[0]:
            pairs += [(features, model) for model in self.compare_models]
            pairs += [(other, self.model) for other in self.compare_features]
        return list(dict.fromkeys(pairs))
