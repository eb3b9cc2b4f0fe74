"""One file for a dataclass of tables, arrays and plain values. It holds no pickle.

A bundle is a zip: `manifest.json` has the format version and the plain fields, and each
DataFrame or array, at any depth, is a Parquet or NPY member.
The dataclass declares `FORMAT_VERSION`.
"""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_jsonable_python

from affetto.errors import DataError
from affetto.files import replacing

T = TypeVar("T")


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
        manifest = {"format_version": bundle.FORMAT_VERSION, "fields": fields}
        archive.writestr("manifest.json", json.dumps(manifest))


def load_bundle(kind: type[T], path: Path) -> T:
    """Read back what `save_bundle` wrote."""
    supported = vars(kind)["FORMAT_VERSION"]
    # Pydantic takes a config for a dataclass only when it sits inside another type.
    boxed: Any = tuple.__class_getitem__(kind)
    adapter = TypeAdapter(boxed, config=ConfigDict(arbitrary_types_allowed=True))
    try:
        with zipfile.ZipFile(path) as archive:

            def fetch(value: dict[str, Any]) -> Any:
                if "$member" not in value:
                    return value
                read = _read_table if value["$member"].endswith(".parquet") else np.load
                return read(io.BytesIO(archive.read(value["$member"])))

            manifest = json.loads(archive.read("manifest.json"), object_hook=fetch)
        if manifest["format_version"] != supported:
            raise DataError(
                f"{path} has format version {manifest['format_version']}; "
                f"this release of Affetto reads version {supported}"
            )
        return adapter.validate_python([manifest["fields"]])[0]
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError):
        raise DataError(f"{path} is damaged, or does not hold a {kind.__name__}") from None


def _read_table(file: io.BytesIO) -> Any:
    import pandas as pd  # `affetto analyze` loads bundles without tables, and must start quickly.

    return pd.read_parquet(file)
