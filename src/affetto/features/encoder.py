"""Embeddings from a pretrained audio encoder of the transformers library.

Each layer gives two families: `layer2` holds the mean of every unit, and `layer2_spread` its
standard deviation over time. `layer0` is the input of the first block.
"""

from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from affetto.errors import SettingsError
from affetto.extras import require
from affetto.features.base import Features
from affetto.features.papers.framewise import Frames, FramewiseSet, columns
from affetto.features.timeline import STEP_S


class Encoder(FramewiseSet):
    """Whisper, AST, CLAP, or a model of raw samples such as wav2vec 2.0, HuBERT or MERT."""

    version: ClassVar[int] = 1

    model: str
    """A name on the Hugging Face hub, or a folder."""

    trust_remote_code: bool = False
    """Run the Python code that comes with the model, as MERT needs."""

    @property
    def rate(self) -> int:
        return self._network.extractor.sampling_rate

    @property
    def piece_s(self) -> float:
        return self._network.window_s // STEP_S * STEP_S

    def frames(self, samples: np.ndarray) -> list[Frames]:
        network = self._network
        with require("torch", extra="encoders").inference_mode():
            inputs = network.extractor(samples, sampling_rate=self.rate, return_tensors="pt")
            inputs = inputs.to(network.model.device)
            states = network.model(**inputs, output_hidden_states=True).hidden_states
            layers = [layer.cpu().numpy() for layer in network.in_time_order(states)]
        return [
            Frames(network.times(len(layer), len(samples) / self.rate), {f"layer{depth}": layer})
            for depth, layer in enumerate(layers)
        ]

    def summarise(self, name: str, mean: np.ndarray, deviation: np.ndarray) -> Features:
        return columns(f"{name}.unit", mean) | columns(f"{name}_spread.unit", deviation)

    @property
    def _network(self) -> "_Network":
        return _load(self.model, self.trust_remote_code)


class _Network:
    """A model that reads raw samples of any length. Subclasses are those with a fixed window."""

    # MERT was trained on excerpts of this length.
    window_s = 5.0

    def __init__(self, model: Any, extractor: Any) -> None:
        self.model = model
        self.extractor = extractor

    def in_time_order(self, states: tuple[Any, ...]) -> list[Any]:
        """Each layer's hidden state as a tensor shaped (frames, units)."""
        return [state[0] for state in states]

    def times(self, count: int, duration_s: float) -> np.ndarray:
        """The centres in seconds of a layer's frames, for an input of `duration_s`."""
        return (np.arange(count) + 0.5) * duration_s / count


class _Whisper(_Network):
    def __init__(self, model: Any, extractor: Any) -> None:
        super().__init__(model.get_encoder(), extractor)
        self.window_s = extractor.chunk_length

    def in_time_order(self, states: tuple[Any, ...]) -> list[Any]:
        first, *rest = super().in_time_order(states)
        # The position code is 99% of the first state's variance. The first block cancels it.
        return [first - self.model.embed_positions.weight, *rest]

    def times(self, count: int, duration_s: float) -> np.ndarray:
        return super().times(count, self.window_s)


class _Ast(_Network):
    _HOP_S = 0.01
    _CLASS_TOKENS = 2

    def __init__(self, model: Any, extractor: Any) -> None:
        super().__init__(model, extractor)
        self.window_s = model.config.max_length * self._HOP_S

    def in_time_order(self, states: tuple[Any, ...]) -> list[Any]:
        grid = self.model.embeddings.get_shape(self.model.config)
        return [state[0, self._CLASS_TOKENS :].unflatten(0, grid).mean(0) for state in states]

    def times(self, count: int, duration_s: float) -> np.ndarray:
        config = self.model.config
        return (np.arange(count) * config.time_stride + config.patch_size / 2) * self._HOP_S


class _Clap(_Network):
    def __init__(self, model: Any, extractor: Any) -> None:
        super().__init__(getattr(model, "audio_model", model), extractor)
        self.window_s = extractor.max_length_s

    def in_time_order(self, states: tuple[Any, ...]) -> list[Any]:
        # CLAP folds the spectrogram into a square: stretches of time lie above one another.
        folds = self.model.audio_encoder.freq_ratio
        return [state[0].unflatten(1, (folds, -1)).mean(2).flatten(1).T for state in states]

    def times(self, count: int, duration_s: float) -> np.ndarray:
        return super().times(count, self.window_s)


_NETWORKS: dict[str, type[_Network]] = {
    "whisper": _Whisper,
    "audio-spectrogram-transformer": _Ast,
    "clap": _Clap,
    "clap_audio_model": _Clap,
}


@lru_cache(maxsize=2)
def _load(name: str, trust_remote_code: bool) -> _Network:
    torch = require("torch", extra="encoders")
    transformers = require("transformers", extra="encoders")
    try:
        extractor = transformers.AutoFeatureExtractor.from_pretrained(
            name, trust_remote_code=trust_remote_code
        )
        model = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=trust_remote_code, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise SettingsError(f"the encoder {name!r} cannot be loaded: {error}") from None
    kind = model.config.model_type
    if kind not in _NETWORKS and model.main_input_name != "input_values":
        raise SettingsError(
            f"the encoder {name!r} is of type {kind}; the types that fit are "
            f"{', '.join(_NETWORKS)} and those that read raw samples"
        )
    network = _NETWORKS.get(kind, _Network)(model, extractor)
    network.model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    return network
