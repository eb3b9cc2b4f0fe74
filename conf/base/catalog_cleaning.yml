"{corpus}.labels":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.annotations.labels.Labels
  filepath: data/03_primary/{corpus}/labels.zip
  metadata: {kedro-viz: {layer: primary}}

"{corpus}.removals":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/removals.csv
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.labels_static":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/labels_static.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.annotations":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/annotations.csv
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.raters":
  type: affetto.datasets.local.TableDataset
  filepath: data/08_reporting/{corpus}/raters.csv
  optional: true
  metadata: {kedro-viz: {layer: reporting}}

"{corpus}.ratings_sections":
  type: affetto.datasets.local.BundleDataset
  kind: affetto.reports.sections.Sections
  filepath: data/03_primary/{corpus}/ratings_sections.zip
  metadata: {kedro-viz: {layer: reporting, preview: false}}

# The evaluation stage rewrites this file, with its own sections added.
"{corpus}.ratings_report":
  type: affetto.datasets.local.TextDataset
  filepath: data/08_reporting/{corpus}/report.html
  metadata: {kedro-viz: {layer: reporting}}
