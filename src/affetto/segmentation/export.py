"""Writing segments for Audacity, Sonic Visualiser and JAMS. `read_segments` reads each back."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from affetto.errors import SettingsError
from affetto.files import replacing
from affetto.segmentation.emotion import TRANSITION, Segment

if TYPE_CHECKING:
    import pandas as pd

# A layer counts time in samples, at a rate that it states.
_LAYER_RATE = 44100


def write_segments(segments: Sequence[Segment], path: Path) -> None:
    """Write Audacity labels (`.txt`, `.lab`), a region layer (`.svl`) or JAMS (`.jams`)."""
    writers = {".txt": _audacity, ".lab": _audacity, ".svl": _layer, ".jams": _jams}
    if path.suffix.lower() not in writers:
        raise SettingsError(f"{path} must end in one of {', '.join(writers)}")
    content = writers[path.suffix.lower()](segments)
    with replacing(path) as scratch:
        scratch.write_text(content, encoding="utf-8")


def write_tracks(table: "pd.DataFrame", folder: Path, *, formats: Sequence[str]) -> None:
    """Write `<track>.<format>` for each track of a table with the fields of `Segment`."""
    for track, rows in [] if table.empty else table.groupby("track"):
        fields = rows.drop(columns="track").replace({math.nan: None}).to_dict("records")
        for suffix in formats:
            write_segments([Segment(**row) for row in fields], folder / f"{track}.{suffix}")


def _label(segment: Segment) -> str:
    kind = "stable" if segment.stable else TRANSITION
    if segment.valence is None:
        return kind
    return f"{kind} v={segment.valence:.2f} a={segment.arousal:.2f}"


def _audacity(segments: Sequence[Segment]) -> str:
    return "".join(f"{it.start_s:.6f}\t{it.end_s:.6f}\t{_label(it)}\n" for it in segments)


def _layer(segments: Sequence[Segment]) -> str:
    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {k: str(v) for k, v in attributes.items()})

    root = ElementTree.Element("sv")
    data = add(root, "data")
    add(
        data,
        "model",
        **{"id": 1, "name": "Emotion", "dataset": 0, "type": "sparse", "subtype": "region"},
        **{"dimensions": 3, "resolution": 1, "notifyOnAdd": "true", "sampleRate": _LAYER_RATE},
        **{"start": 0, "end": round(segments[-1].end_s * _LAYER_RATE), "minimum": -1, "maximum": 1},
    )
    dataset = add(data, "dataset", id=0, dimensions=3)
    for it in segments:
        start, end = round(it.start_s * _LAYER_RATE), round(it.end_s * _LAYER_RATE)
        value = round(it.arousal or 0, 3)
        add(dataset, "point", frame=start, value=value, duration=end - start, label=_label(it))
    add(add(root, "display"), "layer", id=2, type="regions", name="Emotion", model=1, plotStyle=1)
    ElementTree.indent(root)
    header = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n'
    return f"{header}{ElementTree.tostring(root, encoding='unicode')}\n"


def _jams(segments: Sequence[Segment]) -> str:
    data = [
        {"time": s.start_s, "duration": s.end_s - s.start_s, "value": _label(s), "confidence": None}
        for s in segments
    ]
    annotation = {
        "namespace": "segment_open",
        "annotation_metadata": {"annotator": {"name": "Affetto"}, "data_source": "program"},
        "data": data,
        "sandbox": {"segments": [asdict(segment) for segment in segments]},
    }
    metadata = {"duration": segments[-1].end_s, "jams_version": "0.3.4"}
    return json.dumps({"file_metadata": metadata, "annotations": [annotation]}, indent=2)
