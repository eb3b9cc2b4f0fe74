# Settings for every corpus. Change one for a run with, for example, --params seed=1.
raw: ${project_root:}/data/01_raw  # each corpus is in <raw>/<corpus>; it may be read-only
seed: 0
jobs: -1          # parallel workers; -1 uses every core
scheduler: null   # a Dask scheduler's address, to extract features on its cluster
preset: null      # a name under `presets`, or several joined by +

feature_sets:
  cues: {type: affetto.features.cues.Cues}
