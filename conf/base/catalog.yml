# Datasets that all tasks share. "{corpus}" makes each entry serve every corpus.

feature_cache:
  type: affetto.datasets.local.FolderDataset
  filepath: data/04_feature/cache
  metadata: {kedro-viz: {layer: intermediate}}

"{corpus}.feature_tables":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.features.tables.FeatureTables
  filepath: data/04_feature/{corpus}/features.zip
  metadata: {kedro-viz: {layer: feature}}

"{corpus}.skipped_files":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/skipped_files.csv
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.studies":
  type: affetto.datasets.local.FolderDataset
  filepath: data/06_models/{corpus}/studies
  metadata: {kedro-viz: {layer: feature}}

"{corpus}.scores_{task}":
  type: affetto.datasets.local.TableDataset
  filepath: data/07_model_output/{corpus}/scores_{task}.parquet
  optional: true
  metadata: {kedro-viz: {layer: model_output}}

"{corpus}.sections_{task}":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.reports.sections.Sections
  filepath: data/07_model_output/{corpus}/sections_{task}.zip
  metadata: {kedro-viz: {layer: reporting, preview: false}}

"{corpus}.predictions_{task}":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/predictions_{task}.parquet
  optional: true
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.scores":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/scores.csv
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.report":
  type: affetto.datasets.local.TextDataset
  filepath: data/08_reporting/{corpus}/report.html
  metadata: {kedro-viz: {layer: reporting}}
