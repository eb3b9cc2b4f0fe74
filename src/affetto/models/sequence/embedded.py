"""Recurrent networks on features that are learned inside the fold (thesis 4.6.2, 4.8.2)."""

from abc import abstractmethod

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from affetto.features.learned import FusionAutoencoder, SimilarityEmbedding
from affetto.models.examples import family_of
from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.recurrent import Lstm
from affetto.models.sequence.songs import Songs


class _EmbeddedLstm(SequenceModel):
    network: Lstm = Lstm()
    max_rows: PositiveInt = 2000
    """The embedding is learned from so many steps, spread over the songs."""

    @abstractmethod
    def learn_embedding(self, songs: Songs, seed: int) -> State:
        """The arrays that `embed` needs."""

    @abstractmethod
    def embed(self, state: State, features: np.ndarray) -> np.ndarray:
        """One song's embedding, shaped (steps, components)."""

    def learn(self, songs: Songs, training: Training) -> State:
        state = self.learn_embedding(songs, training.seed)
        steps = np.vstack([self.embed(state, table) for table in songs.features])
        # One gain for all components keeps the weight that the embedding gave to each.
        spread = np.sqrt(steps.var(axis=0).mean()) or 1
        state |= {"centre": steps.mean(axis=0), "spread": np.array(spread)}
        embedded = Songs(
            [self._scaled(state, table) for table in songs.features],
            [curve.reshape(len(curve), -1) for curve in songs.curves],
            songs.groups,
        )
        return state | nest("network", self.network.learn(embedded, training))

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return self.network.apply(part(state, "network"), self._scaled(state, features))

    def _scaled(self, state: State, features: np.ndarray) -> np.ndarray:
        centred = self.embed(state, features) - state["centre"]
        return (centred / state["spread"]).astype(np.float32)


class SimilarityLstm(_EmbeddedLstm):
    """For each target, an LSTM on an embedding that keeps steps of similar emotion close."""

    components: PositiveInt = 10
    shrinkage: PositiveFloat = 3.0

    def learn_embedding(self, songs: Songs, seed: int) -> State:
        embedding = SimilarityEmbedding(self.components, shrinkage=self.shrinkage)
        embedding.fit(*songs.rows(at_most=self.max_rows, seed=seed))
        return {"components": embedding.components_}

    def embed(self, state: State, features: np.ndarray) -> np.ndarray:
        return features @ state["components"].T


class AutoencoderLstm(_EmbeddedLstm):
    """A BLSTM on the code of an autoencoder that fuses the feature families (AE-HE-BLSTM)."""

    network: Lstm = Lstm(bidirectional=True)
    components: PositiveInt = 64
    steps: PositiveInt = 300

    joint = True

    def learn_embedding(self, songs: Songs, seed: int) -> State:
        families = songs.names and [family_of(name) for name in songs.names]
        encoder = FusionAutoencoder(
            self.components, groups=families, steps=self.steps, random_state=seed
        )
        encoder.fit(songs.of_target(0).rows(at_most=self.max_rows, seed=seed)[0])
        return {
            "group_weights": encoder.group_weights_,
            "group_bias": encoder.group_bias_,
            "fusion_weights": encoder.fusion_weights_,
            "fusion_bias": encoder.fusion_bias_,
        }

    def embed(self, state: State, features: np.ndarray) -> np.ndarray:
        hidden = np.tanh(features @ state["group_weights"] + state["group_bias"])
        return np.tanh(hidden @ state["fusion_weights"] + state["fusion_bias"])
