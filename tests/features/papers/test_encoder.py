import json
import shutil

import numpy as np
import pytest

from affetto.audio.decode import Samples, load
from affetto.errors import SettingsError
from affetto.features.encoder import Encoder


@pytest.mark.parametrize("kind", ["whisper", "ast", "clap", "hubert"])
def test_a_change_in_the_sound_shows_at_its_time(kind, tiny_encoder, sounds):
    encoder = tiny_encoder(kind)
    plain = sounds.tones(440, seconds=10) + sounds.noise(seconds=10, level=0.01)
    burst = plain.copy()
    burst[6 * sounds.rate : int(6.5 * sounds.rate)] += sounds.noise(seconds=0.5)
    first, second = (encoder.measure(Samples(sound, sounds.rate)) for sound in (plain, burst))
    assert list(first.values) == ["layer0", "layer1", "layer2"]
    for layer, values in first.values.items():
        assert np.abs(values - second.values[layer])[:, 0].sum(axis=1).argmax() == 12


def test_the_families_are_each_layer_s_mean_and_spread(tiny_encoder, sounds):
    from transformers import WhisperFeatureExtractor, WhisperModel

    encoder = tiny_encoder("whisper")
    sound = Samples(sounds.noise(seconds=2), sounds.rate)
    inputs = WhisperFeatureExtractor.from_pretrained(encoder.model)(
        load(sound, rate=16000), sampling_rate=16000, return_tensors="pt"
    )
    states = WhisperModel.from_pretrained(encoder.model).encoder(**inputs)[0][0].detach().numpy()
    features = encoder.describe_clip(encoder.measure(sound))
    for family, expected in {"layer2": states.mean(0), "layer2_spread": states.std(0)}.items():
        found = [features[f"{family}.unit_{unit}"] for unit in range(8)]
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_folder_without_a_model_is_named(tmp_path, sounds):
    with pytest.raises(SettingsError, match=f"{tmp_path.name}.* cannot be loaded"):
        Encoder(model=str(tmp_path)).measure(Samples(sounds.noise(), sounds.rate))


def test_a_model_s_own_code_runs_only_when_trusted(tmp_path, tiny_encoder, sounds, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "own"))
    monkeypatch.syspath_prepend(tmp_path)
    folder = shutil.copytree(tiny_encoder("hubert").model, tmp_path / "mert")
    (folder / "mert.py").write_text(
        "from transformers import HubertConfig, HubertModel\n"
        "class MertConfig(HubertConfig):\n    model_type = 'mert_model'\n"
        "class MertModel(HubertModel):\n    config_class = MertConfig\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config["model_type"] = "mert_model"
    config["auto_map"] = {"AutoConfig": "mert.MertConfig", "AutoModel": "mert.MertModel"}
    (folder / "config.json").write_text(json.dumps(config))
    sound = Samples(sounds.noise(), sounds.rate)
    with pytest.raises(SettingsError, match="trust_remote_code"):
        Encoder(model=str(folder)).measure(sound)
    assert len(Encoder(model=str(folder), trust_remote_code=True).measure(sound).values) == 3
