import shutil
from dataclasses import replace

import numpy as np
import pytest

import affetto
from affetto.analysis.loading import find_model
from affetto.errors import AudioError, SettingsError


def test_an_array_gives_the_answer_of_its_file(tune, tmp_path):
    samples = tune(tmp_path / "a.wav")
    of_file = affetto.analyze(str(tmp_path / "a.wav"))
    assert of_file.path == str(tmp_path / "a.wav")
    for array in (samples, samples / 32768, np.stack([samples] * 2), np.stack([samples] * 2).T):
        assert affetto.analyze(array, sample_rate=16000) == replace(of_file, path=None)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(SettingsError, match="needs its sample_rate"):
        affetto.analyze(np.ones(16000))
    with pytest.raises(SettingsError, match="for arrays"):
        affetto.analyze("a.mp3", 16000)
    with pytest.raises(AudioError, match=r"absent\.mp3: it cannot be read"):
        affetto.analyze(tmp_path / "absent.mp3")


def test_a_model_by_file_or_by_mlflow_uri(tmp_path, monkeypatch, request):
    import mlflow

    from affetto.analysis.model import SHIPPED

    monkeypatch.chdir(tmp_path)
    mlflow.set_tracking_uri(None)
    request.addfinalizer(lambda: mlflow.set_tracking_uri(None))
    (tmp_path / "data/09_tracking").mkdir(parents=True)
    own = tmp_path / "model.zip"
    shutil.copy(SHIPPED, own)
    with own.open("ab") as file:
        file.write(b"makes it another file")
    tracking = f"sqlite:///{tmp_path}/data/09_tracking/mlflow.db"
    client = mlflow.MlflowClient(tracking, tracking)
    experiment = client.create_experiment("test", str(tmp_path / "artifacts"))
    run = client.create_run(experiment).info
    mlflow.pyfunc.save_model(
        "logged",
        loader_module="affetto.serving",
        data_path=str(own),
        pip_requirements=["mlflow"],
    )
    client.log_artifacts(run.run_id, "logged", "model")
    client.create_registered_model("mine")
    client.create_model_version("mine", f"{run.artifact_uri}/model", run.run_id)

    fingerprint = find_model(own).fingerprint
    assert fingerprint != find_model().fingerprint
    for name in ("logged", f"runs:/{run.run_id}/model", "models:/mine/1", "models:/mine/latest"):
        assert find_model(name).fingerprint == fingerprint
    with pytest.raises(SettingsError, match="cannot fetch models:/other/1"):
        find_model("models:/other/1")
    assert not (tmp_path / "mlflow.db").exists()
