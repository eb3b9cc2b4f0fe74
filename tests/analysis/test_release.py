import numpy as np
import pandas as pd
import pytest

from affetto.analysis.release.corpora import RatedCorpus
from affetto.analysis.release.scoring import score_release
from affetto.analysis.release.settings import ReleaseSettings
from affetto.analysis.release.training import train_release
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.models.static import Linear
from affetto.reports.release import pooled_corpus, release_page
from affetto.segmentation.segmenter import Segmenter
from affetto.segmentation.thesis_features import BeatFeatures
from affetto.segmentation.unsupervised import Foote

AS_RATED = {"valence": {"valence": 1}, "arousal": {"arousal": 1}}
SETTINGS = ReleaseSettings(
    corpora={"a": AS_RATED, "b": AS_RATED}, model="linear", exclude=[], folds=2, trials=1
)


def simulated(name, recordings, caveat=""):
    ids = pd.Index([f"{name}{number}" for number in recordings], name="track")
    tracks = pd.DataFrame({"track": ids, "group": ids, "recording": map(str, recordings)})
    cues = pd.DataFrame({"a.x": np.sin(recordings), "a.y": np.cos(recordings)}, ids)
    labels = Labels(static=cues.set_axis(["valence", "arousal"], axis=1))
    return RatedCorpus(Corpus(name, tracks, caveat=caveat), labels, cues)


def train(segmenter=None):
    rated = {"a": simulated("a", range(20)), "b": simulated("b", range(15, 40), "It is simulated.")}
    return train_release(rated, SETTINGS, Linear(), segmenter, seed=0, jobs=1, studies=None)


def test_a_shared_recording_counts_once_and_a_caveat_reaches_the_report():
    release = train()
    assert release.model.about["tracks"] == {"a": 20, "b": 20}
    scores = score_release(release.predictions, model="linear", seed=0)
    page = release_page(pooled_corpus(release.model), scores, release.predictions, model="linear")
    assert "b: It is simulated." in page


def test_a_detector_that_cannot_be_served_is_refused():
    with pytest.raises(DataError, match="reads beat_features"):
        train(Segmenter.of(Foote(), BeatFeatures(), {}, about={"corpus": "rwc_sections"}))
