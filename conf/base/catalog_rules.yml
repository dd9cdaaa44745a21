"{name}.rules_plan":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.checks.plan.Plan
  filepath: data/05_model_input/{name}/rules_plan.zip
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{name}.rules_mined":
  type: antsift.runtime.datasets.JSONDataset
  filepath: data/06_models/{name}/rules_mined.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{name}.rules_scores":
  type: antsift.runtime.datasets.RecordDataset
  record: antsift.workflows.rules.steps.RuleScores
  filepath: data/07_model_output/{name}/rules_scores.zip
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
