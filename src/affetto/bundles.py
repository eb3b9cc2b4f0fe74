"""One file for a dataclass of tables, arrays and plain values. It holds no pickle.

A bundle is a zip: `manifest.json` has the dataclass's name, its `FORMAT_VERSION` and the plain
fields, and each DataFrame or array, at any depth, is a Parquet or NPY member.

The names of the class and of its fields are therefore the format, and its module is not. A new
field with a default leaves old files readable. Any other change needs a new version, which
tests/formats enforces with files of each version.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_jsonable_python

from affetto.errors import DataError
from affetto.files import replacing

T = TypeVar("T")

_MANIFEST = "manifest.json"


def save_bundle(bundle: Any, path: Path) -> None:
    """Write a dataclass to `path`, whole or not at all."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:

        def store(value: Any) -> Any:
            name = str(len(archive.filelist))
            if isinstance(value, np.generic):
                return value.item()
            if hasattr(value, "to_parquet"):
                archive.writestr(name := f"{name}.parquet", value.to_parquet())
            else:
                with archive.open(name := f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            return {"$member": name}

        fields = to_jsonable_python(bundle, fallback=store)
        header = {"kind": type(bundle).__name__, "format_version": bundle.FORMAT_VERSION}
        archive.writestr(_MANIFEST, json.dumps(header | {"fields": fields}))


def kind_of(path: Path) -> str:
    """The name of the dataclass that a bundle holds."""
    with _opened(path) as archive:
        return str(json.loads(archive.read(_MANIFEST))["kind"])


def load_bundle(kind: type[T], path: Path) -> T:
    """Read back what `save_bundle` wrote."""
    supported = vars(kind)["FORMAT_VERSION"]
    # Pydantic takes a config for a dataclass only when it sits inside another type.
    boxed: Any = tuple.__class_getitem__(kind)
    adapter = TypeAdapter(boxed, config=ConfigDict(arbitrary_types_allowed=True, extra="forbid"))
    with _opened(path) as archive:

        def fetch(value: dict[str, Any]) -> Any:
            if "$member" not in value:
                return value
            read = _read_table if value["$member"].endswith(".parquet") else np.load
            return read(io.BytesIO(archive.read(value["$member"])))

        manifest = archive.read(_MANIFEST)
        header = json.loads(manifest)
        if header["kind"] != kind.__name__:
            raise DataError(f"{path} is of the kind {header['kind']}, not {kind.__name__}")
        if header["format_version"] != supported:
            raise DataError(
                f"{path} has format version {header['format_version']}; "
                f"this release of Affetto reads version {supported}"
            )
        return adapter.validate_python([json.loads(manifest, object_hook=fetch)["fields"]])[0]


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError):
        raise DataError(
            f"{path} is damaged, or was not saved by this or an earlier release of Affetto"
        ) from None


def _read_table(file: io.BytesIO) -> Any:
    import pandas as pd  # `affetto analyze` loads bundles without tables, and must start quickly.

    return pd.read_parquet(file)
