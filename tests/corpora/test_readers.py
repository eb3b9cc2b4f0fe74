import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from affetto.bundles import load_bundle, save_bundle
from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Ingestion
from affetto.errors import DataError

CONF = Path(__file__).parents[2] / "conf" / "base" / "parameters_corpora.yml"
CORPORA = yaml.safe_load(CONF.read_text())["corpora"]
PUBLIC = ["emotify", "soundtracks", "deam", "songs1000"]


def configured(name, raw, **changes):
    """The corpus by the project's settings, which are never allowed to download here."""
    entry = CORPORA.get(name, {}).get("ingestion", {})
    small = {"downloads": [], "demo": {"tracks": 4, "duration_s": 8}}
    return read_corpus(name, raw, Ingestion(**entry | small | changes))


def check_contract(corpus):
    tracks = corpus.tracks
    assert tracks["track"].is_unique
    assert tracks[["track", "group"]].notna().all(axis=None)
    assert {str(tracks[name].dtype) for name in ("track", "group", "audio")} == {"str"}
    assert all(Path(path).is_absolute() and Path(path).is_file() for path in tracks.audio.dropna())
    for shared in {"recording", corpus.grouped_by}:
        assert (tracks.groupby(shared)["group"].nunique() == 1).all()
    for table, scales in [
        (corpus.ratings, corpus.scales),
        (corpus.curves, corpus.curve_scales),
        (corpus.segments, {}),
    ]:
        if table is None:
            assert not scales
            continue
        assert table["track"].isin(tracks["track"]).all()
        assert table.index.equals(pd.RangeIndex(len(table)))
        if "rater" in table:
            keys = table.filter(["track", "rater", "time_s", "start_s"])
            assert not keys.duplicated().any()
        for name, ends in scales.items():
            assert table[name].dropna().between(*ends).all()


@pytest.mark.parametrize("name", [*PUBLIC, "mine", "demo"])
def test_every_reader_keeps_the_contract_and_survives_storage(raw, name):
    corpus = configured(name, raw)
    check_contract(corpus)
    assert corpus.tracks["audio"].count() >= 1
    assert bool(corpus.credit) == (name in PUBLIC)
    save_bundle(corpus, raw / "corpus.zip")
    stored = load_bundle(Corpus, raw / "corpus.zip")
    for field in dataclasses.fields(corpus):
        before, after = getattr(corpus, field.name), getattr(stored, field.name)
        assert before.equals(after) if isinstance(before, pd.DataFrame) else before == after


@pytest.mark.parametrize("name", [*PUBLIC, "mine"])
def test_every_reader_needs_no_audio(raw, name):
    with_audio = configured(name, raw)
    for path in raw.rglob("*.wav"):
        path.unlink()
    corpus = configured(name, raw)
    check_contract(corpus)
    assert corpus.tracks["audio"].isna().all()
    assert corpus.ratings.equals(with_audio.ratings)


@pytest.mark.parametrize("name", [*PUBLIC, "mine"])
def test_every_reader_copes_with_files_saved_again_by_a_spreadsheet(raw, name):
    before = configured(name, raw)
    for path in raw.rglob("*.csv"):
        text = path.read_text(encoding="utf-8-sig").replace(",", ";").replace(".", ",")
        path.write_text(text + ";;\n", encoding="utf-8-sig", newline="\r\n")
    after = configured(name, raw)
    assert after.tracks.equals(before.tracks)
    assert after.ratings.equals(before.ratings)
    assert before.curves is None or after.curves.equals(before.curves)


@pytest.mark.parametrize("name", [*PUBLIC, "mine"])
def test_every_reader_names_an_empty_folder(tmp_path, name):
    (tmp_path / "hollow").mkdir()
    with pytest.raises(DataError, match="hollow"):
        configured(name, tmp_path, folder="hollow")


def test_emotify_finds_audio_by_genre_and_keeps_equal_sessions(raw):
    corpus = configured("emotify", raw)
    tracks = corpus.tracks.set_index("track")
    assert Path(tracks.audio["154"]) == raw / "emotify/emotifymusic/rock/54.wav"
    assert tracks.group["54"] == tracks.group["80"] != tracks.group["154"]
    assert len(corpus.ratings) == 4


def test_soundtracks_joins_the_spellings_of_a_film(raw):
    corpus = read_corpus("soundtracks", raw)
    assert corpus.grouped_by == "film"
    assert pd.factorize(corpus.tracks["group"])[0].tolist() == [0, 0, 1, 1]


def test_deam_is_read_as_published(raw):
    corpus = configured("deam", raw)
    assert corpus.ratings.to_numpy().tolist() == [
        ["2", "w1", 3, 7],
        ["2", "w2", 5, 9],
        ["1001", "w1", 1, 2],
        ["1001", "w1#2", 3, 2],
        ["2001", "w3", 4, 8],
    ]
    assert corpus.tracks["year"].tolist() == [2013, 2014, 2015]
    assert corpus.tracks["group"].tolist() == ["one", "one", "two"]
    assert corpus.tracks["feature_file"].count() == 1
    curves = corpus.curves.set_index(["track", "rater", "time_s"])
    assert curves.loc[("2", "2-r02", 15.5)].tolist() == [0.4, -0.4]
    assert curves.loc[("1001", "w2", 16)].tolist() == [1, -1]  # The files' orders differ.
    np.testing.assert_equal(curves.loc[("1001", "w1#2", 15)].tolist(), [0.5, np.nan])
    assert len(curves) == 14


def test_deam_from_the_averaged_files_alone(raw):
    shutil.rmtree(raw / "deam/annotations/annotations per each rater")
    corpus = configured("deam", raw)
    check_contract(corpus)
    assert corpus.ratings.iloc[0].tolist() == ["2", 4, 8]
    assert corpus.curves["valence"].tolist() == [0.2, 0.3, 0.4, 0.5, 0.5]


@pytest.mark.parametrize(("value", "fault"), [("1.4", "1.4 is outside"), ("x", "'x' is not")])
def test_a_fault_in_one_of_deams_curves_is_located(raw, value, fault):
    (path,) = raw.rglob("valence/2.csv")
    path.write_text(path.read_text().replace("0.4", value))
    with pytest.raises(DataError, match=f"2.csv, line 3, column sample_15500ms: {fault}"):
        configured("deam", raw)


def test_1000_songs_shares_recordings_and_audio_with_deam(raw):
    songs, deam = configured("songs1000", raw).tracks, configured("deam", raw).tracks
    assert songs["split"].tolist() == ["development", "evaluation"]
    assert songs.loc[0, ["recording", "audio"]].equals(deam.loc[0, ["recording", "audio"]])


@pytest.mark.parametrize("name", CORPORA)
def test_the_configured_corpora_are_valid_and_credited(name):
    settings = Ingestion(**CORPORA[name]["ingestion"])
    assert settings.credit or name == "demo"
    assert bool(settings.downloads) == (name in PUBLIC)


@pytest.mark.parametrize(
    ("name", "tracks", "groups", "ratings"),
    [("emotify", 400, 138, 8407), ("soundtracks", 360, 45, 360), ("songs1000", 744, 411, 744)],
)
def test_the_real_corpora(shared_data, name, tracks, groups, ratings):
    corpus = configured(name, shared_data)
    check_contract(corpus)
    assert (len(corpus.tracks), corpus.tracks["group"].nunique()) == (tracks, groups)
    assert len(corpus.ratings) == ratings


def test_the_real_deam_raters_add_up_to_the_published_means(shared_data):
    corpus = configured("deam", shared_data)
    check_contract(corpus)
    assert corpus.tracks["year"].value_counts().to_dict() == {2013: 744, 2014: 1000, 2015: 58}
    assert corpus.features.shape == (1802, 130)
    means = shared_data / "deam/annotations/annotations averaged per song"
    static = pd.concat(
        pd.read_csv(path, skipinitialspace=True, dtype={"song_id": str}, index_col=0)
        for path in means.glob("song_level/*.csv")
    )
    for scale in corpus.scales:
        ours = corpus.ratings.groupby("track")[scale].mean()
        agrees = (ours - static[f"{scale}_mean"]).abs() < 0.06
        # This song's published mean is the sum of its ten ratings, divided by eleven.
        assert agrees.index[~agrees].tolist() == (["1968"] if scale == "arousal" else [])
        (path,) = means.glob(f"dynamic*/{scale}.csv")
        published = pd.read_csv(path, dtype={"song_id": str}, index_col=0)["sample_30000ms"]
        ours = corpus.curves.query("time_s == 30").groupby("track")[scale].mean()
        assert (ours - published).abs().max(skipna=False) < 0.001
