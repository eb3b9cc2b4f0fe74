"""What users have saved must open in every later release, and answer as it did."""

import json
import pkgutil
import runpy
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.io import wavfile

from affetto import serving
from affetto.analysis.model import SHIPPED
from affetto.bundles import load_bundle
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.features.cues import Cues
from affetto.models.regressor import Regressor
from affetto.models.saved_types import SAVED_TYPES, from_entry, to_entry
from affetto.models.sequence.base import SequenceModel
from affetto.models.sequence.trained import CurvePredictor
from affetto.options import Options
from affetto.segmentation.detector import Detector

EXAMPLES = runpy.run_path(str(Path(__file__).with_name("examples.py")))
FOLDER = EXAMPLES["FOLDER"]


def edited(name, path, change):
    """A copy of a stored file, whose manifest has been through `change`."""
    with zipfile.ZipFile(FOLDER / name) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            content = old.read(member)
            if member == "manifest.json":
                change(manifest := json.loads(content))
                content = json.dumps(manifest)
            new.writestr(member, content)
    return path


@pytest.mark.parametrize("name", EXAMPLES["MODELS"])
def test_a_model_of_version_1_answers_as_it_did(name):
    if name.endswith(("lstm", "fusion")):
        pytest.importorskip("torch")
    model = load_bundle(EXAMPLES["MODELS"][name][0], FOLDER / f"{name}.zip")
    tolerance = 0.1 if name == "segments" else 1e-4  # Its answer is in seconds.
    np.testing.assert_allclose(EXAMPLES["answer"](model), model.about["answer"], atol=tolerance)


def test_a_corpus_of_version_1_holds_what_it_did():
    stored = load_bundle(Corpus, FOLDER / "corpus.zip")
    for name, value in vars(EXAMPLES["corpus"]()).items():
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(getattr(stored, name), value)
        else:
            assert getattr(stored, name) == value


@pytest.mark.parametrize("path", [SHIPPED, *sorted(FOLDER.iterdir())], ids=lambda path: path.name)
def test_no_file_names_a_module(path):
    with zipfile.ZipFile(path) as archive:
        assert b"affetto." not in archive.read("manifest.json")


def test_every_model_that_is_saved_by_name_has_a_lasting_one():
    for name in SAVED_TYPES:
        assert to_entry(from_entry({"type": name}, Options))["type"] == name
    for file in (Path(__file__).parents[2] / "conf/base").glob("parameters*.yml"):
        for entry in yaml.safe_load(file.read_text()).get("models", {}).values():
            if issubclass(pkgutil.resolve_name(entry["type"]), SequenceModel | Detector):
                assert entry["type"] in SAVED_TYPES.values()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it.update(format_version=2, fields={"$member": "a.new"}), "format version 2"),
        (lambda it: it.update(kind="Corpus"), "of the kind Corpus, not Regressor"),
        (lambda it: it["fields"]["intervals"].update(unknown=1), "was not saved by this"),
    ],
)
def test_a_file_is_never_read_as_something_else(tmp_path, change, message):
    with pytest.raises(DataError, match=message):
        load_bundle(Regressor, edited("static.zip", tmp_path / "a.zip", change))


def test_a_curve_model_refuses_features_of_another_version():
    model = load_bundle(CurvePredictor, FOLDER / "mean_curve.zip")
    with pytest.raises(DataError, match="version 0 of cues"):
        replace(model, about={"versions": {"cues": 0}}).curves({"cues": (Cues(), None)})


def test_mlflow_gets_the_answers_of_every_kind_of_model(tmp_path):
    def served(path, table):
        return serving._load_pyfunc(str(path)).predict(table)

    table = pd.DataFrame(EXAMPLES["QUESTION"], columns=EXAMPLES["NAMES"])
    for name, kind in {"static": Regressor, "kalman_filter": CurvePredictor}.items():
        expected = load_bundle(kind, FOLDER / f"{name}.zip").about["answer"][:, :2]
        found = served(FOLDER / f"{name}.zip", table)[["valence", "arousal"]]
        np.testing.assert_allclose(found, expected, atol=1e-4)
    sound, boundaries = EXAMPLES["make_song"](99)
    wavfile.write(tmp_path / "a.wav", sound.rate, sound.values.astype("f4"))
    files = pd.DataFrame({"path": [str(tmp_path / "a.wav")]})
    starts = served(FOLDER / "segments.zip", files)["start_s"]
    np.testing.assert_allclose(starts, [0, *boundaries], atol=1)
    (analysis,) = served(SHIPPED, files)
    assert analysis["duration_s"] == pytest.approx(len(sound.values) / sound.rate, abs=0.01)
