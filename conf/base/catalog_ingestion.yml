# Takes the demo corpus, and downloads when `raw` is read-only.
"{corpus}.corpus_store":
  type: affetto.datasets.local.FolderDataset
  filepath: data/01_raw
  metadata:
    kedro-viz:
      layer: raw

"{corpus}.corpus":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.corpora.corpus.Corpus
  filepath: data/02_intermediate/{corpus}/corpus.zip
  metadata:
    kedro-viz:
      layer: intermediate
