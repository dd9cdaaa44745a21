"{name}.rules_sample":
  type: antsift.runtime.datasets.TableDataset
  filepath: data/05_model_input/{name}/rules_sample.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{name}.rules_layout":
  type: antsift.runtime.datasets.ArraysDataset
  filepath: data/05_model_input/{name}/rules_layout.npz
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{name}.rules_mined":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/06_models/{name}/rules_mined.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{name}.rules_heldout":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/07_model_output/{name}/rules_heldout.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.rules_checks":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/07_model_output/{name}/rules_checks.json
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"{name}.rules_result":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/08_reporting/{name}/rules/result.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.rules_sql":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/{name}/rules/rules.sql
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.rules_probability_sql":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/{name}/rules/probability.sql
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{name}.rules_page":
  type: antsift.runtime.datasets.TextDataset
  filepath: data/08_reporting/{name}/rules/report.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
