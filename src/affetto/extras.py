"""The optional extras: what needs each, and the command that installs it."""

import importlib
import importlib.metadata
import importlib.util
import shlex
import sys
from types import ModuleType

from affetto.errors import SettingsError
from affetto.project import checkout

MODULES = {
    "dask": ["distributed"],
    "viz": ["kedro_viz"],
    "notebooks": ["jupyterlab"],
    "librosa": ["librosa"],
    "essentia": ["essentia", "librosa"],
    "opensmile": ["opensmile"],
    "torch": ["torch"],
    "encoders": ["torch", "transformers"],
}

NEEDED_BY = {
    "affetto.features.encoder.Encoder": "encoders",
    "affetto.features.papers.band_energy.MedianBandEnergy": "librosa",
    "affetto.features.papers.edges.EdgeHistograms": "librosa",
    "affetto.features.papers.harmony.Harmonic": "librosa",
    "affetto.features.papers.mirtoolbox.MirToolbox": "essentia",
    "affetto.features.papers.smile.OpenSmile": "opensmile",
    "affetto.features.papers.songs1000.Songs1000": "librosa",
    "affetto.features.papers.valleys.ValleysAndFlatness": "essentia",
    "affetto.models.embedded.AutoencoderSVR": "torch",
    "affetto.models.sequence.embedded.AutoencoderLstm": "torch",
    "affetto.models.sequence.embedded.SimilarityLstm": "torch",
    "affetto.models.sequence.recurrent.Lstm": "torch",
    "affetto.models.sequence.recurrent.MultiScaleFusion": "torch",
    "affetto.segmentation.cnn.ThesisCNN": "torch",
    "affetto.segmentation.thesis_features.BeatFeatures": "essentia",
}
"""By the `type` of a feature set or model, so that a run can stop before it does any work."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SettingsError(f"{error.name} is not installed. {_advice([extra])}") from None


def is_installed(extra: str) -> bool:
    """Found out without importing anything."""
    return all(map(importlib.util.find_spec, MODULES[extra]))


def check_installed(needs: dict[str, str]) -> None:
    """Name all that is missing at once. `needs` maps what a user asked for to its extra."""
    if missing := {wanted: extra for wanted, extra in needs.items() if not is_installed(extra)}:
        faults = "".join(
            f"{wanted} needs the extra {extra}.\n" for wanted, extra in missing.items()
        )
        raise SettingsError(faults + _advice(sorted(set(missing.values()))))


def install_command(extras: list[str]) -> list[str]:
    """What adds `extras` to the running interpreter's environment."""
    if importlib.util.find_spec("pip"):
        install = [sys.executable, "-m", "pip", "install"]
    else:
        install = ["uv", "pip", "install", "--python", sys.executable]
    if root := checkout():
        return [*install, "-c", str(root / "constraints.txt"), "-e", f"{root}[{','.join(extras)}]"]
    # Affetto itself is not named: its wheel may be gone, and its git branch may have moved on.
    return install + _requirements(extras)


def _requirements(extras: list[str]) -> list[str]:
    from packaging.requirements import Requirement

    listed = map(Requirement, importlib.metadata.requires("affetto") or [])
    return sorted(
        {
            f"{item.name}{item.specifier}"
            for item in listed
            if item.marker and any(item.marker.evaluate({"extra": extra}) for extra in extras)
        }
    )


def _advice(extras: list[str]) -> str:
    if "essentia" in extras and sys.platform == "win32":
        return "Essentia has no build for Windows: use WSL, or leave out what needs it."
    return f"To install, run:\n  {shlex.join(install_command(extras))}"
