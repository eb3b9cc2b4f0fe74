import json

import numpy as np
import pytest

from affetto.errors import DataError
from affetto.segmentation.formats import read_segments

LAYER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE sonic-visualiser>
<sv><data>
<model id="1" sampleRate="100" type="sparse" dimensions="{}" dataset="0"/>
<dataset id="0">{}</dataset>
</data></sv>"""
INSTANTS = '<point frame="0" label="A"/><point frame="1250" label="B b"/>'
REGIONS = (
    '<point frame="0" value="1" duration="1250" label="A"/>'
    '<point frame="1250" value="2" duration="1750" label="B b"/>'
)


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_segments(path, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("salami.txt", "0.0\tA\n12.5\tB b\n30.0\tEnd"),
        ("spaces.txt", "0.0 A\n12.5 B b\n30.0 End"),
        ("a.lab", "0 12.5 A\n12.5 30 B b\n"),
        ("windows.LAB", "\ufeff0\t12.5\tA\r\n\r\n12.5\t30\tB b\r\n"),
        ("audacity.txt", "0,000000\t12,500000\tA\n\\\t10\t20\n12,500000\t30,000000\tB b\n"),
        ("instants.csv", 'TIME,LABEL\n0.000,"A"\n12.500,"B b"\n'),
        ("values.csv", "0.000,4,A\n12.500,2,B b\n"),
        ("regions.csv", "0.000,1,12.5,A\n12.500,20,17.5,B b\n"),
        ("excel.csv", "0;A\n12,500;B b\n;\n"),
        ("commas.txt", "0\t12,5\tA\n12,5\t30\tB b\n"),
        ("title.csv", "My song\nstart,end,label\n0,12.5,A\n12.5,30,B b\n"),
        ("order.csv", "Label;Remark;End (s);Start (s)\nA;x;12,5;0:00\nB b;;30;0:12,5\n"),
        ("unicode.txt", "0\t12.5\tA\n12.5\t30\tB\xa0b\n".encode("utf-16")),
        ("instants.svl", LAYER.format(1, INSTANTS)),
        ("regions.svl", LAYER.format(3, REGIONS)),
    ],
)
def test_every_format_gives_the_same_segments(tmp_path, name, content):
    table = read(tmp_path, name, content, duration_s=30)
    assert table.to_dict("list") == {
        "start_s": [0, 12.5],
        "end_s": [12.5, 30],
        "label": ["A", "B b"],
    }


@pytest.mark.parametrize("label", ["v=7 a=3", "A3V7", "Valence: 7, arousal: 3", "7, 3"])
def test_ratings_and_transitions_are_read_from_labels(tmp_path, label):
    table = read(tmp_path, "a.csv", f'0,"{label}"\n10,T\n14,End\n')
    np.testing.assert_equal(table[["valence", "arousal"]].to_numpy(), [[7, 3], [np.nan] * 2])
    assert table.label[1] == "transition"


@pytest.mark.parametrize("header", ["start,end,valence,arousal\n", ""])
def test_columns_of_ratings_are_not_taken_for_a_region_layer(tmp_path, header):
    table = read(tmp_path, "a.csv", f"{header}0,12.5,7,3\n12.5,30,2,8\n")
    assert table.drop(columns="label").to_numpy().tolist() == [[0, 12.5, 7, 3], [12.5, 30, 2, 8]]


def test_a_column_of_raters_keeps_their_instants_apart(tmp_path):
    table = read(tmp_path, "a.csv", "annotator,time\nx,0\ny,0\nx,5\ny,7\n", duration_s=9)
    assert table[["rater", "end_s"]].to_numpy().tolist() == [["x", 5], ["x", 9], ["y", 7], ["y", 9]]


def test_section_names_are_not_taken_for_ratings(tmp_path):
    table = read(tmp_path, "a.lab", "0 1 A1\n1 2 V2\n2 3 T\n3 4 16/2\n")
    assert list(table) == ["start_s", "end_s", "label"]
    assert table.label[2] == "T"


def test_jams_gives_a_rater_per_annotation(tmp_path):
    data = [{"time": 0, "duration": 5, "value": "A"}, {"time": 5, "duration": 4, "value": "B"}]
    annotations = [
        {"namespace": "segment_open", "data": data, "annotation_metadata": {"annotator": who}}
        for who in ({"name": "first"}, {})
    ]
    document = {"annotations": [{"namespace": "beat", "data": []}, *annotations]}
    table = read(tmp_path, "a.jams", json.dumps(document))
    assert table.rater.tolist() == ["first", "first", "2", "2"]
    assert table.end_s.tolist() == [5, 9, 5, 9]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lab", "", "no segments"),
        ("a.lab", "0 5 A\n9 7 B", "line 2"),
        ("a.txt", "0\tA\n1:05\tB", "line 2: '1:05'"),
        ("a.lab", "start 5 A\n5 9 B", "line 1: 'start'"),
        ("a.txt", "0:00\tA\n5\tB", "line 1: '0:00'"),
        ("a.txt", "-4\tA\n3\tB", "from -4 s"),
        ("a.txt", b"0\t\x81", "UTF-8"),
        ("a.csv", "start,end\n0,5\n5,\n", "line 3, column end_s: the cell is empty"),
        ("a.svl", "<sv>", "no element found"),
        ("a.svl", "<sv/>", "0 annotation layers"),
        ("a.jams", "{}", "annotations"),
        ("a.jams", '{"annotations": []}', "segment namespace"),
        ("a.pdf", "", "must end in"),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)
