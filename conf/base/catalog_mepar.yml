"{name}.mepar_splits":
  type: antsift.runtime.datasets.ArraysDataset
  filepath: data/05_model_input/{name}/mepar_splits.npz
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{name}.{strategy}.mepar_rules":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/06_models/{name}/{strategy}/mepar_rules.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{name}.{method}.mepar_scores":
  type: antsift.runtime.datasets.FrameDataset
  filepath: data/07_model_output/{name}/{method}/mepar_scores.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.{method}.mepar_predictions":
  type: antsift.runtime.datasets.ArraysDataset
  filepath: data/07_model_output/{name}/{method}/mepar_predictions.npz
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.mepar_verdict":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/08_reporting/{name}/mepar_verdict.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.mepar_fitness":
  type: antsift.runtime.datasets.FigureDataset
  filepath: data/08_reporting/{name}/mepar_fitness.png
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"mepar_summary":
  type: antsift.runtime.datasets.CSVDataset
  filepath: data/08_reporting/mepar_summary.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"mepar_report":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/mepar.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
