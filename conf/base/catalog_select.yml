"{name}.selection_plan":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.workflows.select.planning.SelectionPlan
  filepath: data/05_model_input/{name}/selection_plan.zip
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{name}.selection_choices":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.workflows.select.selection.Choices
  filepath: data/06_models/{name}/selection_choices.zip
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{name}.fold_fit_{fold}":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.workflows.select.folds.FoldFit
  filepath: data/07_model_output/{name}/fold_fit_{fold}.zip
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.fitted_model":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.models.model.Model
  filepath: data/06_models/{name}/fitted_model.zip
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.answer":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/07_model_output/{name}/answer.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.answer_result":
  type: antsift.pipelines.select.datasets.SelectionDataset
  filepath: data/08_reporting/{name}/selection/result.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.answer_page":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/{name}/report.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
