release.rated:
  type: kedro.io.MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: model_input}}

release.training:
  type: affetto.datasets.local.BundleDataset
  kind: affetto.analysis.release.training.Release
  filepath: data/07_model_output/release/training.zip
  metadata: {kedro-viz: {layer: model_output}}

release.model:
  type: affetto.datasets.local.BundleDataset
  kind: affetto.analysis.model.EmotionModel
  filepath: data/06_models/release/model.zip
  metadata: {kedro-viz: {layer: model_output, preview: false}}
