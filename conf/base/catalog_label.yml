"{name}.label_questions":
  type: antsift.pipelines.label.datasets.SheetDataset
  filepath: data/08_reporting/{name}/label/to_label.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.label_predictions":
  type: antsift.pipelines.label.datasets.SheetDataset
  filepath: data/08_reporting/{name}/label/predictions.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.label_result":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/08_reporting/{name}/label/result.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
