"""The parts of a report, as plain data that one stage can hand to the next."""

import html
import json
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Block:
    """A paragraph, table or figure. `text` is the paragraph, or else the caption."""

    kind: Literal["text", "table", "figure"]
    text: str
    content: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Sections:
    """One stage's or task's share of a report."""

    FORMAT_VERSION: ClassVar[int] = 1

    sections: list[Section] = field(default_factory=list)


def text(paragraph: str) -> Block:
    return Block("text", paragraph)


def table(rows: pd.DataFrame, caption: str = "") -> Block:
    """A table without its index. Fractions show three decimals, missing values nothing."""
    cells = [[_cell(value) for value in row] for row in rows.itertuples(index=False)]
    return Block("table", caption, {"columns": [str(name) for name in rows], "rows": cells})


def figure(plot: go.Figure, caption: str = "") -> Block:
    plot.update_layout(template="plotly_white", margin={"l": 60, "r": 20, "t": 40, "b": 50})
    return Block("figure", caption, json.loads(plot.to_json()))


def plain(name: object) -> str:
    """A user's text as a label of a figure, in which Plotly would read tags and links."""
    return html.escape(str(name), quote=False)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:z.3f}" if isinstance(value, float) else str(value)
