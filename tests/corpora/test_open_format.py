import json
from pathlib import Path

import numpy as np
import pytest

from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Ingestion
from affetto.errors import DataError, SettingsError
from affetto.options import parse

RATINGS = "track,rater,valence\na,x,1\nb,x,9\n"
NINE = {"valence": (1, 9)}


@pytest.fixture
def read(tmp_path, write):
    def read_files(files, **settings):
        write("c", files)
        return read_corpus("c", tmp_path, Ingestion(**settings))

    return read_files


def test_listener_columns_pass_through_and_are_no_scales(read):
    ratings = "Song ID,Participant,Valence,Liked,Age,Mood energetic,Hearing\na,1,1,yes,20,3,2\n"
    corpus = read({"ratings.csv": ratings + "a,2,9,no,,1,3\n"}, listener_columns=["Hearing"])
    assert corpus.scales == NINE
    assert corpus.ratings.iloc[0].to_dict() == {
        **{"track": "a", "rater": "1", "valence": 1, "liked": 1},
        **{"age": 20, "mood_energetic": 3, "hearing": 2},
    }


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([1, 4, 9], (1, 9)),
        ([-0.7, 0.2], (-1, 1)),
        ([1, 2, 3, 4, 5] * 10, (1, 5)),
        ([0, 1] * 25, (0, 1)),
        ([-3, 2] * 25, (-3, 3)),
        ([1, 3, 5], None),
        ([2, 7] * 25, None),
        ([0.1, 0.9] * 25, None),
    ],
)
def test_a_scale_is_inferred_only_where_the_values_show_it(read, values, ends):
    files = {"ratings.csv": "track,joy\n" + "".join(f"a,{value}\n" for value in values)}
    if ends:
        assert read(files).scales == {"joy": ends}
    else:
        with pytest.raises(DataError, match=r"column joy.*corpora\.c\.ingestion\.scales"):
            read(files)
        assert read(files, scales={"Joy": (0, 10)}).scales == {"joy": (0, 10)}


def test_arousal_borrows_the_ends_that_valence_shows(read):
    assert read({"ratings.csv": "track,valence,arousal\na,1,3\nb,9,7\n"}).scales["arousal"] == (
        1,
        9,
    )


def test_curves_may_have_another_scale_than_the_declared_ratings(read):
    files = {"ratings.csv": RATINGS, "curves.csv": "track,time_s,valence\na,0,-0.8\na,1,0.3\n"}
    with pytest.raises(DataError, match=r"line 2, column valence.*\n.*\n.*curve_scales"):
        read(files, scales=NINE)
    assert read(files, scales=NINE, curve_scales={"valence": (-1, 1)}).curves["valence"][0] == -0.8


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ratings", RATINGS + "c,x,10\n", "line 4, column valence: 10 is outside 1 to 9"),
        ("ratings", RATINGS + "c,x,hi\n", "line 4, column valence: 'hi' is not a number"),
        ("ratings", RATINGS + ",x,3\n", "line 4, column track: the cell is empty"),
        ("ratings", RATINGS + "c,,3\n", "line 4, column rater: the cell is empty"),
        ("ratings", RATINGS + "a,x,2\n", "line 4, column valence: line 2 has the same track"),
        ("ratings", "track,joy\na,1\n", "no column valence"),
        ("ratings", "track,valence\na,\n", "column valence: it has no values"),
        ("ratings", "track,valence\n", "no rows"),
        ("tracks", "track,artist\na,A\na,B\nb,B\n", "line 3, column track: a is listed twice"),
        ("curves", "track,time_s,valence\na,-1,2\n", "line 2, column time_s: -1 is outside"),
        ("curves", "track,time_s,valence\na,1e9,2\n", "line 2, column time_s: 1e.09 is outside"),
        ("segments", "track,start_s,end_s\na,5,2\n", "line 2, column end_s: the segment ends"),
        ("features", "track,tempo\na,100\nb,\n", "line 3, column tempo: track b has no value"),
        ("features", "track,x,level\na,1,3 dB\nb,2,6 dB\n", "column level: '3 dB' is not a number"),
        ("features", "track,tempo\nz,100\n", "none of the corpus's tracks"),
        ("features", "track,valence\na,1\n", "the scale that it is to predict"),
    ],
)
def test_a_fault_names_its_file_line_and_column(read, name, content, message):
    with pytest.raises(DataError, match=f"{name}.csv.*{message}"):
        read({"ratings.csv": RATINGS, f"{name}.csv": content}, scales=NINE)


def test_a_typo_does_not_turn_an_undeclared_scale_into_a_remark(read):
    with pytest.raises(DataError, match="line 4, column joy: '3x'"):
        read({"ratings.csv": "track,joy\na,1\nb,9\nc,3x\n"})


def test_a_rating_of_an_unlisted_track_is_refused(read):
    with pytest.raises(DataError, match=r"line 3: 'b' is not listed in tracks\.csv"):
        read({"ratings.csv": RATINGS, "tracks.csv": "track\na\n"})


def test_repeats_gaps_and_totals(read):
    ratings = "track,rater,valence,arousal\na,x,1,\na,x,,9\nb,x,9,1\nb,x,9,1\nc,x,,\nd,x,5,\n"
    corpus = read({"ratings.csv": ratings + "Total,,24,11\n"})
    assert corpus.ratings["track"].tolist() == ["a", "b", "d"]
    np.testing.assert_equal(corpus.ratings["arousal"].tolist(), [9, 1, np.nan])
    averaged = read({"ratings.csv": RATINGS + "a,x,2\n"}, repeats="average")
    assert averaged.ratings["valence"].tolist() == [1.5, 9]


def test_ids_find_their_audio_as_spreadsheets_and_people_spell_them(read):
    ratings = "track,valence\n7,1\nINTRO.mp3,9\n01,5\n1,5\nNA,5\n"
    audio = {"audio/007.wav": 1, "audio/old/Intro.WAV": 2, "audio/01.wav": 3, "audio/1.wav": 4}
    tracks = read({"ratings.csv": ratings, "audio/._007.wav": "", **audio}).tracks
    assert tracks["track"].tolist() == ["007", "Intro", "01", "1", "NA"]
    assert [Path(path).stem for path in tracks["audio"].dropna()] == ["007", "Intro", "01", "1"]


def test_audio_is_found_by_a_path_or_by_the_column_that_names_it(read, caplog):
    ratings = "stimulus,valence\nC:\\lab\\a.wav,1\n2,9\npop/c.wav,5\nrock/c.wav,5\n"
    listing = "track,file\na,\n2,stimuli/Second.wav\npop/c.wav,\nrock/c.wav,\n"
    audio = {"Stimuli/a.wav": 1, "Stimuli/second.wav": 2, "Stimuli/c.wav": 3}
    corpus = read({"ratings.csv": ratings, "tracks.csv": listing, **audio})
    assert corpus.ratings["track"].tolist() == ["a", "2", "pop/c.wav", "rock/c.wav"]
    assert [Path(path).stem for path in corpus.tracks["audio"].dropna()] == ["a", "second"]
    assert "2 tracks have no audio, such as 'pop/c.wav', and 1 files belong to no" in caplog.text


def test_a_rater_is_one_person_however_the_id_is_spelt(read):
    ratings = "track,rater,valence\na,Ann,1\nb,ann,9\na,007,2\n"
    corpus = read({"ratings.csv": ratings, "curves.csv": "track,rater,time_s,joy\na,7,0,-1\n"})
    assert corpus.ratings["rater"].tolist() == ["Ann", "Ann", "007"]
    assert corpus.curves["rater"].tolist() == ["007"]


def test_a_header_may_give_the_range_of_its_scale(read):
    files = {"ratings.csv": "track,Valence (1-9),Joy [-3 to +3],band (0-9)\na,1,2,3\n"}
    ratings = read(files, scales={**NINE, "joy": (-3, 3)}).ratings
    assert list(ratings) == ["track", "valence", "joy", "band_0_9"]


def test_what_describes_a_track_stays_text(read):
    tracks = read({"ratings.csv": RATINGS, "tracks.csv": "track,subset\na,2013\nb,01\n"}).tracks
    assert tracks["subset"].tolist() == ["2013", "01"]


def test_tracks_without_a_rating_on_some_scale_are_counted(read, caplog):
    read({"ratings.csv": "track,valence,arousal\na,1,9\nb,9,\nb,8,\nc,5,1\nc,5,\n"})
    assert "1 of 3 tracks have no rating of arousal, such as 'b'" in caplog.text


def test_two_files_of_segments_for_one_track_are_not_taken_for_one_rater(read):
    with pytest.raises(DataError, match="both stand for a"):
        read({"segments/a.lab": "0 4 A\n", "segments/a.txt": "0 5 A\n"})


def test_two_files_for_one_track_are_refused(read):
    with pytest.raises(DataError, match="both stand for a"):
        read({"ratings.csv": RATINGS, "audio/a.wav": 1, "audio/old/a.wav": 2})


def test_recordings_are_a_corpus_s_own_unless_they_name_another(read):
    listing = "track,recording\na,1\nb,1\nc,deam:2\nd,\n"
    tracks = read({"ratings.csv": RATINGS, "tracks.csv": listing}).tracks
    assert tracks["recording"].fillna("").tolist() == ["c:1", "c:1", "deam:2", ""]
    empty = read({"ratings.csv": RATINGS, "tracks.csv": "track,recording\na,\nb,\nc,\n"}).tracks
    assert empty["recording"].isna().all()


def test_groups_join_artists_and_copies_of_a_recording(read, write, tmp_path):
    listing = "track,artist\na,The  Band\nb,the band\nc,Other\nd,Other\ne,\nf,Unknown\ng,unknown\n"
    audio = {"audio/b.wav": 1, "audio/c.wav": 1, "audio/e.wav": 2}
    tracks = read({"ratings.csv": RATINGS, "tracks.csv": listing, **audio}).tracks
    assert tracks["group"].factorize()[0].tolist() == [0, 0, 0, 0, 1, 2, 3]
    write("other", {"ratings.csv": RATINGS, "audio/a.wav": 2})
    other = read_corpus("other", tmp_path)
    assert other.tracks["recording"][0] == tracks["recording"][4]
    assert other.grouped_by == "track"


def test_any_column_can_be_what_folds_keep_together(read):
    files = {"ratings.csv": RATINGS, "tracks.csv": "track,artist,Album\na,A,01\nb,B,01\n"}
    assert read(files, group_by="Album").tracks["group"].nunique() == 1
    with pytest.raises(SettingsError, match="group_by: the tracks have no composer"):
        read(files, group_by="composer")


def test_cues_rated_by_several_musicians_are_averaged(read):
    cues = "track,rater,Tempo,harmony.mode,Remark\na,m1,2,1,slow\na,m2,4,,\nz,m1,9,9,\n"
    features = read({"ratings.csv": RATINGS, "features.csv": cues}).features
    assert features.to_dict("index") == {"a": {"precomputed.tempo": 3, "harmony.mode": 1}}


def test_segments_come_from_annotation_tools_files(read):
    layer = {"namespace": "segment_open", "data": [{"time": 0, "duration": 9, "value": "A"}]}
    files = {
        "segments/a/x.lab": "0 4 A\n4 9 B\n",
        "segments/a/y.jams": json.dumps({"annotations": [layer]}),
        "segments/b.txt": "0\tA\n7\tEnd\n",
    }
    assert read(files).segments.to_numpy().tolist() == [
        ["a", "x", 0, 4, "A"],
        ["a", "x", 4, 9, "B"],
        ["a", "y", 0, 9, "A"],
        ["b", "rater", 0, 7, "A"],
    ]
    with pytest.raises(DataError, match=r"b\.txt: 'b' is not listed"):
        read({"tracks.csv": "track\na\n"})


def test_a_genre_has_one_spelling(read):
    files = {"ratings.csv": RATINGS, "tracks.csv": "track,genre\na,Rock\nb,rock\nc,\n"}
    assert read(files).tracks["genre"].fillna("").tolist() == ["Rock", "Rock", ""]
    assert read({"tracks.csv": "track,genre,artist,split\na\nb\n"}).tracks["genre"].isna().all()


def test_a_backward_scale_is_refused_by_its_key():
    with pytest.raises(SettingsError, match=r"ingestion\.scales\.valence: a scale is \[low, high"):
        parse(Ingestion, {"scales": {"valence": [9, 1]}}, key="ingestion")
