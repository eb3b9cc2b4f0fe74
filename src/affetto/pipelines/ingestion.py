"""Ingestion: a corpus's raw files become validated tables."""

from pathlib import Path

from kedro.pipeline import Node

from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import read_corpus
from affetto.corpora.settings import Ingestion

Settings = Ingestion


def ingest(name: str, raw: str, settings: Ingestion, store: Path) -> Corpus:
    """Read the corpus, after downloading or synthesising it if need be."""
    return read_corpus(name, raw, settings, store=store)


NODES = [
    Node(
        ingest,
        ["params:name", "params:raw", "params:ingestion", "corpus_store"],
        "corpus",
        name="ingest",
    )
]
