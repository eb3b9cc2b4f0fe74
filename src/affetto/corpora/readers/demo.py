"""The demo corpus, once `affetto.corpora.demo` has written it."""

import dataclasses
from pathlib import Path

from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import open_format
from affetto.corpora.settings import Ingestion

_SCALES = {
    "scales": {"valence": (1.0, 9.0), "arousal": (1.0, 9.0)},
    "curve_scales": {"valence": (-1.0, 1.0), "arousal": (-1.0, 1.0)},
}


def read(name: str, folder: Path, settings: Ingestion) -> Corpus:
    """The open format, with a caveat that no setting can take away."""
    corpus = open_format.read(name, folder, settings.model_copy(update=_SCALES))
    caveat = "The audio is synthetic and the raters are simulated."
    return dataclasses.replace(corpus, caveat=caveat)
