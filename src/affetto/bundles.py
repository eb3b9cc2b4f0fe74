"""One file for a dataclass of tables, arrays and plain values. It holds no pickle.

A bundle is a zip: `manifest.json` has the format version and the plain fields, and each
DataFrame or array field is a Parquet or NPY member. The dataclass declares `FORMAT_VERSION`.
"""

import dataclasses
import io
import json
import typing
import zipfile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from affetto.errors import DataError
from affetto.files import replacing

T = TypeVar("T")


def save_bundle(bundle: Any, path: Path) -> None:
    """Write a dataclass to `path`, whole or not at all."""
    plain = {}
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for field in dataclasses.fields(bundle):
            value = getattr(bundle, field.name)
            if isinstance(value, pd.DataFrame):
                archive.writestr(f"{field.name}.parquet", value.to_parquet())
            elif isinstance(value, np.ndarray):
                with archive.open(f"{field.name}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            else:
                plain[field.name] = to_jsonable_python(value)
        manifest = {"format_version": bundle.FORMAT_VERSION, "fields": plain}
        archive.writestr("manifest.json", json.dumps(manifest))


def load_bundle(kind: type[T], path: Path) -> T:
    """Read back what `save_bundle` wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {Path(name): archive.read(name) for name in archive.namelist()}
        manifest = json.loads(members.pop(Path("manifest.json")))
    except (zipfile.BadZipFile, KeyError):
        raise DataError(f"{path} is damaged, or was not written by Affetto") from None
    supported = vars(kind)["FORMAT_VERSION"]
    if manifest["format_version"] != supported:
        raise DataError(
            f"{path} has format version {manifest['format_version']}; "
            f"this release of Affetto reads version {supported}"
        )
    hints = typing.get_type_hints(kind)
    fields = {
        name: None if value is None else TypeAdapter(hints[name]).validate_python(value)
        for name, value in manifest["fields"].items()
    }
    for name, content in members.items():
        read = pd.read_parquet if name.suffix == ".parquet" else np.load
        fields[name.stem] = read(io.BytesIO(content))
    return kind(**fields)
