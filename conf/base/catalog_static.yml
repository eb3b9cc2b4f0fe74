"{corpus}.model_static":
  type: affetto.datasets.local.OptionalBundleDataset
  kind: affetto.models.regressor.Regressor
  filepath: data/06_models/{corpus}/static.zip
  metadata: {kedro-viz: {layer: models}}

"{corpus}.runs_static":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.evaluation.static.runs.StaticRuns
  filepath: data/07_model_output/{corpus}/runs_static.zip
  metadata: {kedro-viz: {layer: models, preview: false}}

"{corpus}.comparison_static":
  type: affetto.datasets.local.FigureDataset
  filepath: data/07_model_output/{corpus}/comparison_static.json
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.cue_effects":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/cue_effects.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}
