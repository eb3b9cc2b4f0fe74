from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

from affetto.audio.decode import Samples
from affetto.features.base import FeatureSet
from affetto.features.encoder import Encoder
from affetto.options import build

CONF = Path(__file__).parents[3] / "conf/base/parameters_feature_sets.yml"


class Sounds:
    """Signals whose features are known."""

    rate = 22050

    def tones(self, *hertz, seconds=3.0, level=0.2, rate=rate):
        times = np.arange(round(seconds * rate)) / rate
        return level * sum(np.sin(2 * np.pi * frequency * times) for frequency in hertz)

    def notes(self, *pitches, seconds=3.0):
        return self.tones(*(440 * 2 ** ((pitch - 69) / 12) for pitch in pitches), seconds=seconds)

    def noise(self, *, seconds=3.0, level=0.1):
        return np.random.default_rng(0).normal(0, level, round(seconds * self.rate))

    def clicks(self, *, bpm, seconds=10.0):
        since_beat = np.arange(round(seconds * self.rate)) / self.rate % (60 / bpm)
        return self.noise(seconds=seconds, level=0.3) * np.exp(-since_beat / 0.02)


@pytest.fixture(scope="session")
def sounds():
    return Sounds()


@pytest.fixture(scope="session")
def feature_set():
    """Builds a set by its name in conf/."""
    entries = yaml.safe_load(CONF.read_text())["feature_sets"]
    return lambda name: build(entries, name, FeatureSet, key="feature_sets")


@pytest.fixture(scope="session")
def features_of(feature_set):
    def describe(name, samples, rate=Sounds.rate):
        chosen = feature_set(name)
        return chosen.describe_clip(chosen.measure(Samples(samples, rate)))

    return describe


def _tiny_parts(kind):
    """A feature extractor and a model of a few thousand random weights."""
    import transformers as hf

    small = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    if kind == "whisper":
        sizes = {"encoder_layers": 2, "decoder_layers": 1, "max_source_positions": 100}
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        config = hf.WhisperConfig(d_model=8, encoder_ffn_dim=8, decoder_ffn_dim=8, **sizes, **heads)
        return hf.WhisperFeatureExtractor(chunk_length=2), hf.WhisperModel(config)
    if kind == "ast":
        config = hf.ASTConfig(intermediate_size=8, max_length=256, **small)
        return hf.ASTFeatureExtractor(max_length=256), hf.ASTForAudioClassification(config)
    if kind == "clap":
        audio = {"patch_embeds_hidden_size": 4, "hidden_size": 8, "window_size": 4}
        audio |= {"depths": [1, 1], "num_attention_heads": [1, 1]}
        config = hf.ClapConfig(audio_config=audio, text_config={"intermediate_size": 8, **small})
        return hf.ClapFeatureExtractor(truncation="rand_trunc"), hf.ClapModel(config)
    convolutions = {"conv_dim": [8] * 7, "num_conv_pos_embedding_groups": 2}
    config = hf.HubertConfig(intermediate_size=8, **convolutions, **small)
    return hf.Wav2Vec2FeatureExtractor(sampling_rate=24000), hf.HubertModel(config)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Builds an `Encoder` on a folder that holds an untrained model of the given kind."""

    @cache
    def make(kind):
        import torch

        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp(kind)
        for part in _tiny_parts(kind):
            part.save_pretrained(folder)
        return Encoder(model=str(folder))

    return make
