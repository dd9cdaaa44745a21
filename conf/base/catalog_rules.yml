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
