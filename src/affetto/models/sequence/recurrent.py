"""Recurrent networks (thesis 4.6 to 4.8). Training and predicting need the `torch` extra."""

from dataclasses import replace
from types import ModuleType
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from affetto.extras import require
from affetto.features.timeline import STEP_S
from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.moments import Moments, on_line
from affetto.models.sequence.songs import Songs


class Lstm(SequenceModel):
    """Stacked LSTM or BLSTM layers with a linear output, stopped early on an inner fold."""

    layers: tuple[PositiveInt, ...] = Field(default=(32,), min_length=1)
    bidirectional: bool = False
    pretrain: bool = False
    """Train the first layer alone, then add one layer at a time and train again."""
    input_noise: NonNegativeFloat = 0.6
    """Standard deviation of the Gaussian noise added to the standardised features in training."""
    loss: Literal["mse", "ccc"] = "mse"
    """`ccc` adds one minus each excerpt's concordance to the squared error."""
    learning_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.1
    excerpt_s: float = Field(default=30.0, ge=STEP_S)
    """The length of the excerpts that the network trains on and is run on."""
    batch: PositiveInt = 32
    epochs: PositiveInt = 40
    patience: PositiveInt = 5
    inner_folds: int = Field(default=5, ge=2)
    """One of this many folds of the training songs decides when to stop."""

    joint = True

    def learn(self, songs: Songs, training: Training) -> State:
        fitting, validating = songs.splits(self.inner_folds, seed=training.seed)[0]
        return _networks().train(self, songs.take(fitting), songs.take(validating), training)

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return _networks().run(self, state, features)


class MultiScaleFusion(SequenceModel):
    """BLSTMs that see excerpts of several lengths, fused by an extreme learning machine.

    After Xu et al. (2015). Each BLSTM stops early on a different inner fold.
    """

    network: Lstm = Lstm(bidirectional=True)
    scales_s: tuple[PositiveFloat, ...] = Field(default=(5, 10, 15, 30), min_length=1)
    hidden: PositiveInt = 64
    """Random tanh units of the extreme learning machine, of which only the output is learnt."""
    penalty: PositiveFloat = 0.1
    smooth_s: NonNegativeFloat = 5.0

    joint = True

    def learn(self, songs: Songs, training: Training) -> State:
        splits = songs.splits(self.network.inner_folds, seed=training.seed)
        state: State = {}
        for index, network in enumerate(self._scales):
            fitting, validating = map(songs.take, splits[index % len(splits)])
            learnt = _networks().train(network, fitting, validating, training.of_part(f"s{index}"))
            state |= nest(f"scale{index}", learnt)
        outputs = [self._outputs(state, features) for features in songs.features]
        stacked = np.vstack(outputs)
        rng = np.random.default_rng(training.seed)
        mixing = rng.normal(0, 0.5 / np.sqrt(stacked.shape[1]), (stacked.shape[1], self.hidden))
        state["mixing"] = mixing / (stacked.std(axis=0)[:, None] + 1e-9)
        state["biases"] = rng.normal(0, 0.5, self.hidden) - stacked.mean(axis=0) @ state["mixing"]
        hidden = replace(songs, features=[self._hidden(state, output) for output in outputs])
        lines = [
            Moments.of(hidden.of_target(target).rated()).ridge(self.penalty)
            for target in range(songs.curves[0].shape[1])
        ]
        return state | {key: np.stack([line[key] for line in lines], -1) for key in lines[0]}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return on_line(state, self._hidden(state, self._outputs(state, features)))

    @property
    def _scales(self) -> list[Lstm]:
        return [self.network.model_copy(update={"excerpt_s": scale}) for scale in self.scales_s]

    def _outputs(self, state: State, features: np.ndarray) -> np.ndarray:
        scales = enumerate(self._scales)
        return np.hstack([lstm.apply(part(state, f"scale{i}"), features) for i, lstm in scales])

    @staticmethod
    def _hidden(state: State, outputs: np.ndarray) -> np.ndarray:
        return np.tanh(outputs @ state["mixing"] + state["biases"])


def _networks() -> ModuleType:
    return require("affetto.models.sequence.networks", extra="torch")
