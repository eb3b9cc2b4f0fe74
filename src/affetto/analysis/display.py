"""An analysis for people to read: in a terminal, and in a notebook."""

from html import escape
from itertools import groupby

from affetto.analysis.result import Analysis, Segment
from affetto.text import printable

_ROW = "{:>7} {:>7}  {:<8}  {:<17} {:>4}  {:<8} {:>7}  {}"
TABLE_HEADER = _ROW.format(
    "valence", "arousal", "quadrant", "most felt", "BPM", "key", "length", "file"
)

_COLOURS = {"valence": "#d95f02", "arousal": "#1b7fb8"}
_WIDTH, _HEIGHT = 640, 160


def table_row(analysis: Analysis) -> str:
    """One line under `TABLE_HEADER`."""
    tempo = analysis.cues.get("tempo_bpm")
    return _ROW.format(
        f"{analysis.valence:+.2f}",
        f"{analysis.arousal:+.2f}",
        analysis.quadrant,
        max(analysis.gems, key=analysis.gems.__getitem__, default="").replace("_", " "),
        f"{tempo:.0f}" if tempo else "",
        f"{analysis.cues.get('key') or ''} {analysis.cues.get('mode') or ''}",
        clock(analysis.duration_s),
        analysis.path or "",
    )


def details(analysis: Analysis) -> list[str]:
    """The lines that follow the row of a file analysed alone."""
    lines = [f"{name:<9} {text}" for name, text in _facts(analysis).items() if text]
    return ["", *lines, "segments", *(f"  {_segment(each)}" for each in analysis.segments)]


def to_html(analysis: Analysis) -> str:
    """The summary, and the curve with the boundaries. It needs no script."""
    facts = {"quadrant": analysis.quadrant, "length": clock(analysis.duration_s)}
    cues = (
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in analysis.cues.items()
    )
    rows = "".join(
        f'<tr><th>{name}</th><td style="text-align:left">{escape(text)}</td></tr>'
        for name, text in (facts | _facts(analysis) | {"cues": ", ".join(cues)}).items()
        if text
    )
    title = escape(printable(analysis.path or "Samples"))
    return f"<div><b>{title}</b><table>{rows}</table>{_plot(analysis)}</div>"


def _facts(analysis: Analysis) -> dict[str, str]:
    facts = {}
    for axis in _COLOURS:
        low, high = getattr(analysis, f"{axis}_interval")
        value = f"{getattr(analysis, axis):+.2f} (90% interval {low:+.2f} to {high:+.2f})"
        facts[axis] = ": ".join(filter(None, [value, "; ".join(analysis.drivers.get(axis, []))]))
    shares = sorted(analysis.gems.items(), key=lambda item: -item[1])
    felt = ", ".join(f"{name.replace('_', ' ')} {share:.0%}" for name, share in shares)
    return facts | {"felt": felt}


def _segment(segment: Segment) -> str:
    span = f"{clock(segment.start_s):>7} to {clock(segment.end_s):>7}"
    if segment.valence is None or segment.arousal is None:
        return f"{span}  silent"
    values = f"valence {segment.valence:+.2f}  arousal {segment.arousal:+.2f}"
    return f"{span}  {values}{'' if segment.stable else '  changing'}"


def clock(seconds: float) -> str:
    """As 3:07, or 1:03:07."""
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _plot(analysis: Analysis) -> str:
    scale, middle = _WIDTH / analysis.duration_s, _HEIGHT / 2
    grid = "".join(f"M{each.start_s * scale:.1f} 0V{_HEIGHT}" for each in analysis.segments[1:])
    parts = [f'<path d="M0 {middle}H{_WIDTH}{grid}" stroke="#999"/>']
    for number, (axis, colour) in enumerate(_COLOURS.items()):
        points = list(zip(analysis.curve.time_s, getattr(analysis.curve, axis), strict=True))
        thinned = points[:: len(points) // (2 * _WIDTH) + 1]
        for silent, run in groupby(thinned, key=lambda point: point[1] is None):
            if not silent:
                line = " ".join(f"{at * scale:.1f},{middle * (1 - y):.1f}" for at, y in run)
                parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}"/>')
        parts.append(f'<text x="{6 + 60 * number}" y="14" fill="{colour}">{axis}</text>')
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" font-size="12" stroke-width="1.5"'
        ' style="max-width:100%;border:1px solid #999" role="img"'
        f' aria-label="Valence and arousal, from -1 to 1, over time">{"".join(parts)}</svg>'
    )
