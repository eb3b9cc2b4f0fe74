from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from omegaconf import OmegaConf

from affetto.corpora.corpus import Corpus
from affetto.pipelines.cleaning import Settings

PARAMETERS = Path(__file__).parents[2] / "conf" / "base" / "parameters_cleaning.yml"


@pytest.fixture(scope="session")
def recipe():
    """The settings of conf/ for a corpus and preset, with the named steps switched on."""
    parameters = yaml.safe_load(PARAMETERS.read_text())

    def build(*on, corpus=None, preset=None, **changes):
        merged = OmegaConf.merge(
            parameters["cleaning"],
            parameters["corpora"][corpus]["cleaning"] if corpus else {},
            parameters["presets"][preset]["cleaning"] if preset else {},
            {"steps": {name: {"enabled": True} for name in on}},
            changes,
        )
        return Settings.model_validate(OmegaConf.to_container(merged))

    return build


@pytest.fixture(scope="session")
def corpus_of():
    """A corpus of a ratings table, of curves, or of both.

    Curves are a long table, or by scale an array (tracks, raters, times) at 2 Hz.
    """

    def build(ratings=None, curves=None, *, scale=(1, 9), scales=None, start_s=0, **tracks):
        if isinstance(curves, dict):
            shape = next(iter(curves.values())).shape
            track, rater, step = np.indices(shape).reshape(3, -1)
            keys = {"track": track.astype(str), "rater": np.char.add("r", rater.astype(str))}
            values = {name: array.ravel() for name, array in curves.items()}
            curves = pd.DataFrame({**keys, "time_s": start_s + step / 2, **values})
        ratings = None if ratings is None else pd.DataFrame(ratings)
        ids = pd.concat(t["track"] for t in (curves, ratings) if t is not None).unique()
        if scales is None:
            scales = [] if ratings is None else [c for c in ratings if c not in ("track", "rater")]
        return Corpus(
            "test",
            pd.DataFrame({"track": ids, "group": ids, **tracks}),
            ratings=ratings,
            curves=curves,
            scales=dict.fromkeys(scales, scale),
            curve_scales={} if curves is None else dict.fromkeys(curves.columns[3:], (-1, 1)),
        )

    return build
