"""Datasets for the project's own files, with previews for kedro-viz."""

import dataclasses
import json
import pkgutil
from pathlib import Path
from typing import Any, NewType

import pandas as pd
import plotly.graph_objects as go
import plotly.io
from kedro.io import AbstractDataset

from affetto.bundles import load_bundle, save_bundle
from affetto.errors import DataError
from affetto.files import replacing
from affetto.text import inert

# kedro-viz picks its renderer by the name of the type that `preview` returns.
TablePreview = NewType("TablePreview", dict)
PlotlyPreview = NewType("PlotlyPreview", dict)


class _FileDataset(AbstractDataset):
    def __init__(self, *, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._filepath = Path(filepath)
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self._filepath)}

    def _exists(self) -> bool:
        return self._filepath.exists()

    def _written(self) -> Path:
        if not self._exists():
            raise DataError(f"{self._filepath} does not exist yet: run the earlier stages first")
        return self._filepath


class BundleDataset(_FileDataset):
    """A dataclass named by `kind`, in the format of `affetto.bundles`."""

    def __init__(self, *, filepath: str, kind: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath=filepath, metadata=metadata)
        self._kind = kind

    def load(self) -> Any:
        return load_bundle(pkgutil.resolve_name(self._kind), self._written())

    def save(self, data: Any) -> None:
        save_bundle(data, self._filepath)

    def preview(self) -> TablePreview:
        bundle = self.load()
        values = [getattr(bundle, field.name) for field in dataclasses.fields(bundle)]
        values = [next(iter(v.values()), None) if isinstance(v, dict) else v for v in values]
        tables = (value for value in values if isinstance(value, pd.DataFrame))
        return _preview(next(tables, pd.DataFrame()))


class OptionalBundleDataset(BundleDataset):
    """A list of one bundle, or of none, which leaves no file. A node cannot return None."""

    def load(self) -> list[Any]:
        return [super().load()] if self._exists() else []

    def save(self, data: list[Any]) -> None:
        if data:
            super().save(data[0])
        else:
            self._filepath.unlink(missing_ok=True)

    def preview(self) -> TablePreview:
        return _preview(pd.DataFrame({"file": [self._filepath.name], "saved": [self._exists()]}))


class TableDataset(_FileDataset):
    """A DataFrame as CSV or Parquet, by the file's suffix, without its index.

    With `optional`, a table that has no columns leaves no file, and no file loads as such a table.
    """

    def __init__(
        self, *, filepath: str, optional: bool = False, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(filepath=filepath, metadata=metadata)
        self._optional = optional

    def load(self) -> pd.DataFrame:
        if self._optional and not self._exists():
            return pd.DataFrame()
        if self._filepath.suffix == ".csv":
            return pd.read_csv(self._written(), converters={"track": str})
        return pd.read_parquet(self._written())

    def save(self, data: pd.DataFrame) -> None:
        if self._optional and data.columns.empty:
            self._filepath.unlink(missing_ok=True)
            return
        with replacing(self._filepath) as scratch:
            if scratch.suffix == ".csv":
                data.map(inert).rename(columns=inert).to_csv(scratch, index=False)
            else:
                data.to_parquet(scratch, index=False)

    def preview(self) -> TablePreview:
        return _preview(self.load())


class TextDataset(_FileDataset):
    """A UTF-8 text file."""

    def load(self) -> str:
        return self._written().read_text(encoding="utf-8")

    def save(self, data: str) -> None:
        with replacing(self._filepath) as scratch:
            scratch.write_text(data, encoding="utf-8")


class FigureDataset(_FileDataset):
    """A Plotly figure as JSON."""

    def load(self) -> go.Figure:
        return plotly.io.read_json(self._written())

    def save(self, data: go.Figure) -> None:
        with replacing(self._filepath) as scratch:
            data.write_json(scratch)

    def preview(self) -> PlotlyPreview:
        return PlotlyPreview(json.loads(self._written().read_bytes()))


class FolderDataset(_FileDataset):
    """A folder that a node keeps up to date itself, such as a cache. It loads as its path."""

    def load(self) -> Path:
        self._filepath.mkdir(parents=True, exist_ok=True)
        return self._filepath

    def save(self, data: Path) -> None:
        raise DataError(f"{self._filepath} is a folder, and can only be a node's input")


def _preview(table: pd.DataFrame) -> TablePreview:
    head = table.iloc[:20, :30].reset_index(drop=table.index.name is None)
    return TablePreview(json.loads(head.to_json(orient="split", double_precision=4)))
