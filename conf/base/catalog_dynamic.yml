"{corpus}.model_dynamic":
  type: affetto.datasets.local.OptionalBundleDataset
  kind: affetto.models.sequence.trained.CurvePredictor
  filepath: data/06_models/{corpus}/dynamic.zip
  metadata: {kedro-viz: {layer: models}}

"{corpus}.runs_dynamic":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.evaluation.dynamic.runs.DynamicRuns
  filepath: data/07_model_output/{corpus}/runs_dynamic.zip
  metadata: {kedro-viz: {layer: models, preview: false}}

"{corpus}.songs_dynamic":
  type: affetto.datasets.local.TableDataset
  filepath: data/07_model_output/{corpus}/songs_dynamic.parquet
  optional: true
  metadata: {kedro-viz: {layer: model_output}}

"{corpus}.leaderboards_dynamic":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/leaderboards_dynamic.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.curves_dynamic":
  type: affetto.datasets.local.FigureDataset
  filepath: data/07_model_output/{corpus}/curves_dynamic.json
  metadata: {kedro-viz: {layer: reporting}}
