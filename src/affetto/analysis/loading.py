"""The model that a user names: the shipped one, a file, or one that MLflow holds."""

import functools
import os
import re
import tempfile
from pathlib import Path

from affetto.analysis.model import EmotionModel, load_model
from affetto.errors import SettingsError

# Two letters at least, which leaves out the drives of Windows.
_URI = re.compile(r"[a-z][a-z0-9+.-]+:/")
_LOGGED_FILE = "model.zip"
_PROJECT_TRACKING = Path("data/09_tracking/mlflow.db")


def find_model(name: str | os.PathLike[str] | None = None) -> EmotionModel:
    """`name` is a file, a logged model's folder, or a URI such as `models:/affetto/1`."""
    if name is None:
        return _shipped()
    if isinstance(name, str) and _URI.match(name):
        with tempfile.TemporaryDirectory() as scratch:
            return _load(_download(name, scratch), name)
    return _load(Path(name).expanduser(), name)


@functools.cache
def _shipped() -> EmotionModel:
    return load_model()


def _load(path: Path, name: object) -> EmotionModel:
    try:
        if path.is_dir():
            path = path / "data" / _LOGGED_FILE
        return load_model(path)
    except OSError as error:
        raise SettingsError(f"the model {name} cannot be read: {error.strerror}") from None


def _download(uri: str, folder: str) -> Path:
    """Only the files are fetched: none of the code that a logged model names is run."""
    import mlflow

    if uri.startswith(("models:", "runs:")) and not mlflow.is_tracking_uri_set():
        if not _PROJECT_TRACKING.is_file():
            raise SettingsError(
                f"to find {uri}, set MLFLOW_TRACKING_URI or run this in the project's folder"
            )
        # For a registered model, MLflow heeds this setting and not a URI passed with the call.
        mlflow.set_tracking_uri(f"sqlite:///{_PROJECT_TRACKING.absolute().as_posix()}")
    try:
        return Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder))
    except (mlflow.MlflowException, OSError) as error:
        raise SettingsError(f"MLflow cannot fetch {uri}: {error}") from None
