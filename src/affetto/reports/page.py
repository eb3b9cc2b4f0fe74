"""A report as one HTML page that opens offline."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from affetto.corpora.corpus import Corpus
from affetto.reports.sections import Sections


def render(corpus: Corpus, parts: Iterable[Sections]) -> str:
    """The page for a corpus. Its caveat is repeated in every section."""
    environment = Environment(loader=PackageLoader("affetto.reports"), autoescape=True)
    return environment.get_template("report.html").render(
        corpus=corpus,
        sections=[section for part in parts for section in part.sections],
        plotly=get_plotlyjs(),
    )
