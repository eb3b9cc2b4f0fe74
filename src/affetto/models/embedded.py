"""Support vector regression on features that are learned inside the fold (thesis 4.8.2)."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from pydantic import Field

from affetto.features.learned import FusionAutoencoder, SimilarityEmbedding
from affetto.models.examples import Examples, family_of
from affetto.models.regressor import Layer, Regressor
from affetto.models.static import SVR
from affetto.models.tuning import Params, fingerprint


class _EmbeddedSVR(SVR):
    @abstractmethod
    def learn(self, examples: Examples) -> list[Layer]:
        """The layers that turn standardised features into the embedding."""

    def fit(self, examples: Examples, params: Params) -> Regressor:
        digest = fingerprint(examples.features, examples.labels)
        layers, embedding = _embed(self, _TrainingSet(digest, examples))
        embedded = _Embedded(
            examples.features, examples.labels, examples.groups, examples.weights, embedding
        )
        return replace(super().fit(embedded, params), layers=layers)


class SimilaritySVR(_EmbeddedSVR):
    """SVR on an embedding that keeps clips of similar emotion close."""

    components: int = Field(default=10, ge=1)
    shrinkage: float = Field(default=3.0, gt=0)

    def learn(self, examples: Examples) -> list[Layer]:
        embedding = SimilarityEmbedding(self.components, shrinkage=self.shrinkage)
        weights = embedding.fit(examples.inputs, examples.outputs).components_.T
        return [Layer(weights, -embedding.mean_ @ weights)]


class AutoencoderSVR(_EmbeddedSVR):
    """SVR on the code of an autoencoder that fuses the feature families."""

    components: int = Field(default=64, ge=1)
    steps: int = Field(default=300, ge=1)

    def learn(self, examples: Examples) -> list[Layer]:
        families = [family_of(name) for name in examples.features]
        encoder = FusionAutoencoder(self.components, groups=families, steps=self.steps)
        encoder.fit(examples.inputs)
        return [
            Layer(encoder.group_weights_, encoder.group_bias_, "tanh"),
            Layer(encoder.fusion_weights_, encoder.fusion_bias_, "tanh"),
        ]


@dataclass(frozen=True)
class _Embedded(Examples):
    embedding: np.ndarray

    @property
    def inputs(self) -> np.ndarray:
        return self.embedding


@dataclass(frozen=True)
class _TrainingSet:
    digest: str
    examples: Examples = field(compare=False)


# Every trial of a search meets the same inner folds, and tunes the SVR alone.
@lru_cache(maxsize=32)
def _embed(model: _EmbeddedSVR, training: _TrainingSet) -> tuple[list[Layer], np.ndarray]:
    """The layers and their output, whose mean variance is 1 as the SVR's ranges expect."""
    layers = model.learn(training.examples)
    values = training.examples.inputs
    for layer in layers:
        values = layer(values)
    gain = 1 / (np.sqrt(values.var(axis=0).mean()) or 1)
    scaling = Layer(gain * np.eye(values.shape[1]), -gain * values.mean(axis=0))
    return [*layers, scaling], scaling(values)
