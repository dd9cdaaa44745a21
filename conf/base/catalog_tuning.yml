# The runs and the chosen levels lie in early layers because they feed the colony of aco_fs.
"{name}.tuning_runs":
  type: antsift.runtime.datasets.FrameDataset
  filepath: data/02_intermediate/{name}/tuning_runs.parquet
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

"{name}.tuning_iterations":
  type: antsift.runtime.datasets.FrameDataset
  filepath: data/07_model_output/{name}/tuning_iterations.parquet
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

"tuning.chosen_levels":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/04_feature/chosen_levels.json
  versioned: true
  metadata: {kedro-viz: {layer: feature}}

"tuning_anova":
  type: antsift.runtime.datasets.CSVDataset
  filepath: data/08_reporting/tuning_anova.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"tuning_report":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/tuning.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
