"""What is written in any supported way reads back equal, and anything else gets a named error."""

import csv
import io
import json
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from affetto.corpora.readers import read_corpus
from affetto.corpora.readers.mediaeval import read_wide
from affetto.corpora.tables import read_table
from affetto.corpora.tracks import match_ids
from affetto.errors import AffettoError, DataError
from affetto.evaluation.dynamic.submissions import read_features, read_predictions
from affetto.segmentation.formats import read_segments
from affetto.survey.study import read_study
from affetto.text_files import read_text
from affetto.yaml_files import NumberLoader, read_yaml

ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
NEWLINES = st.sampled_from(["\n", "\r\n", "\r"])
WORDS = st.text("019aZéß€,;|\"'#- ", min_size=1, max_size=8).map(str.strip).filter(bool)
NUMBERS = st.floats(-900, 900, allow_subnormal=False)
ROWS = st.lists(st.tuples(WORDS, WORDS, NUMBERS | st.none()), min_size=1, max_size=6)
TRUTH = pd.DataFrame({"track": "a", "time_s": [15, 15.5], "target": "joy", "truth": 0})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def saved(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def assert_reads_back(path, rows):
    table = read_table(path, required=["track"], numbers=["x"])
    assert [*zip(table["track"], table["title"], strict=True)] == [row[:2] for row in rows]
    np.testing.assert_allclose(table["x"], np.array([row[2] for row in rows], float), rtol=1e-15)


@settings(max_examples=200)
@given(st.text(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_a_code_page(folder, text, encoding):
    path = saved(folder / "a.txt", f"a{text}".encode(encoding))
    assert read_text(path, max_bytes=10**6) == f"a{text}"


@settings(max_examples=80)
@given(
    rows=ROWS,
    marks=st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|."]),
    encoding=ENCODINGS,
    newline=NEWLINES,
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Our study, spring; round 2"], []]]),
    order=st.permutations(range(3)),
)
def test_a_table_reads_back_in_every_dialect(
    folder, rows, marks, encoding, newline, quoting, title, order
):
    cells = [(a, b, "" if x is None else repr(x).replace(".", marks[1])) for a, b, x in rows]
    content = io.StringIO()
    writer = csv.writer(content, delimiter=marks[0], lineterminator=newline, quoting=quoting)
    writer.writerows(
        title + [[row[at] for at in order] for row in [("Track", "Title", "X"), *cells]]
    )
    assert_reads_back(saved(folder / "a.csv", content.getvalue().encode(encoding)), rows)


@settings(max_examples=15)
@given(ROWS, st.integers(0, 2))
def test_a_workbook_reads_back(folder, rows, margin):
    book = openpyxl.Workbook()
    for row in [*[()] * margin, ("track", "title", "x"), *rows]:
        book.active.append([None] * margin + [*row])
    book.save(folder / "a.xlsx")
    assert_reads_back(folder / "a.xlsx", rows)


@given(
    steps=st.lists(st.integers(100, 60_000), min_size=2, max_size=6),
    form=st.sampled_from(
        [
            ("a.lab", "", "{0} {1} {2}"),
            ("a.txt", "", "{0}\t{1}\t{2}"),
            ("a.csv", "", "{0},{1},{2}"),
            ("a.csv", "Label;End;Start", "{2};{1};{0}"),
            ("a.csv", "TIME,VALUE,DURATION,LABEL", "{0},1,{3},{2}"),
        ]
    ),
    encoding=ENCODINGS,
    newline=NEWLINES,
)
def test_segments_read_back_in_every_format(folder, steps, form, encoding, newline):
    name, header, line = form
    times = np.cumsum([0, *steps]) / 1000
    rows = [(times[at], times[at + 1], f"thème {at}", step / 1000) for at, step in enumerate(steps)]
    content = newline.join([header, *(line.format(*row) for row in rows)])
    table = read_segments(saved(folder / name, content.encode(encoding)))
    np.testing.assert_allclose(table[["start_s", "end_s"]], [row[:2] for row in rows])
    assert table["label"].tolist() == [row[2] for row in rows]


@given(st.sets(st.text("01aA.", min_size=1, max_size=3)), st.sets(st.text("01aA.", max_size=3)))
def test_an_id_finds_its_very_name_first_and_only_known_ones(ids, known):
    matches = match_ids(ids, known)
    assert all(matches[name] == name for name in ids & known)
    assert set(matches.values()) <= known


SETTINGS = st.recursive(
    st.none() | st.booleans() | st.integers() | NUMBERS | WORDS | st.sampled_from(["no", "007"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(WORDS, SETTINGS, max_size=3), ENCODINGS, NEWLINES, st.booleans())
def test_settings_read_back(folder, values, encoding, newline, as_json):
    text = yaml.safe_dump(values, allow_unicode=True)
    text = json.dumps(values, ensure_ascii=False, indent=1) if as_json else text
    path = saved(folder / "a.yml", text.replace("\n", newline).encode(encoding))
    assert read_yaml(path, NumberLoader) == values


def read_folder(path):
    return read_corpus(path.parent.name, path.parent.parent)


READERS = {
    "ratings.csv": (read_folder, "track,rater,joy\na,x,1\nb,x,9\n"),
    "curves.csv": (read_folder, "track,time_s,joy\na,0,-1\na,1,1\n"),
    "segments.csv": (read_folder, "track,start_s,end_s,label\na,0,5,A\na,5,9,B\n"),
    "wide.csv": (read_wide, "WorkerId,sample_15000ms,sample_15500ms\nx,0.5,1\ny,0,-1\n"),
    "mine.csv": (lambda path: read_predictions(path, TRUTH), "track,time,joy\na,15,1\na,15.5,2\n"),
    "own.csv": (lambda path: read_features(path, TRUTH), "track,time,x\na,15,1\na,15.5,2\n"),
    "a.lab": (read_segments, "0 5 v=1 a=2\n5 9 T\n"),
    "a.csv": (read_segments, "rater,start,end,label\nx,0,5,A\nx,5,9,B\n"),
    "a.svl": (
        read_segments,
        '<sv><data><model type="sparse" sampleRate="10"/>'
        '<dataset><point frame="0" duration="5"/></dataset></data></sv>',
    ),
    "a.jams": (
        read_segments,
        '{"annotations": [{"namespace": "mood_thayer", '
        '"data": [{"time": 0, "duration": 5, "value": [1, 2]}]}]}',
    ),
    "study.yml": (read_study, "title: A\nconsent: B\nmusic: c\ntask: {kind: game, batch: 2}\n"),
}
PIECES = [*"\n\r\t\0,;:\"'[]{}-.&*!?#0 ", "", "nan", "inf", "1e999", "null", "track", "\ufeff"]
DAMAGE = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 6),
        st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4),
    ),
    min_size=1,
    max_size=3,
)


def damaged(content, damage):
    for place, length, piece in damage:
        at = int(place * len(content))
        content = content[:at] + piece + content[at + length :]
    return content


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=20)
@given(DAMAGE | st.binary(max_size=40))
def test_damaged_or_arbitrary_bytes_give_a_result_or_an_error_that_names_the_file(
    folder, name, damage
):
    read, sound = READERS[name]
    content = damage if isinstance(damage, bytes) else damaged(sound.encode(), damage)
    try:
        read(saved(folder / name.replace(".", "_") / name, content))
    except AffettoError as error:
        assert name in str(error)


@pytest.mark.parametrize("name", READERS)
def test_the_files_that_are_damaged_above_start_out_sound(tmp_path, name):
    read, sound = READERS[name]
    assert read(saved(tmp_path / "c" / name, sound.encode())) is not None


@given(DAMAGE)
def test_a_damaged_workbook_is_refused_or_reads_as_before(folder, damage):
    content = io.BytesIO()
    pd.DataFrame({"track": ["a"], "x": [1.5]}).to_excel(content, index=False)
    path = saved(folder / "a.xlsx", damaged(content.getvalue(), damage))
    with suppress(DataError):
        assert read_table(path).to_dict("list") == {"track": ["a"], "x": [1.5]}
