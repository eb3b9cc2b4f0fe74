"{corpus}.rated_clips":
  type: affetto.datasets.local.TableDataset
  filepath: data/05_model_input/rated_clips/{corpus}.parquet
  optional: true
  metadata: {kedro-viz: {layer: model_input}}

# Every corpus's rated_clips, from which the emotion filter takes those that it is told to.
"{corpus}.shared_clips":
  type: affetto.datasets.local.FolderDataset
  filepath: data/05_model_input/rated_clips
  metadata: {kedro-viz: {layer: model_input}}

"{corpus}.model_segments":
  type: affetto.datasets.local.OptionalBundleDataset
  kind: affetto.segmentation.segmenter.Segmenter
  filepath: data/06_models/{corpus}/segments.zip
  metadata: {kedro-viz: {layer: models}}

"{corpus}.runs_segments":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.evaluation.segments.runs.SegmentRuns
  filepath: data/07_model_output/{corpus}/runs_segments.zip
  metadata: {kedro-viz: {layer: model_output}}

"{corpus}.export_folder":
  type: affetto.datasets.local.FolderDataset
  filepath: data/08_reporting/{corpus}
  # An input of the whole pipeline: in a later layer, kedro-viz would see a cycle and draw none.
  metadata: {kedro-viz: {layer: model_input}}

"{corpus}.found_segments":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/found_segments.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.segment_annotations":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/segment_annotations.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}
