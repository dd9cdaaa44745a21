# The options of `antsift rules`.
# On the command line: --params table=patients.xlsx,target=outcome,rules.max_conditions=8
rules:
  strategy: covering    # or published
  max_conditions: null  # the most conditions in the list; 20 for risk segments unless set
  metric: accuracy      # or balanced_accuracy; log_loss, brier and average_precision mine risk segments
  positive: null        # the class to rank rows by; the rarer of two unless set
  min_gain: 0.0005      # share of the baseline's errors, or log loss, that a condition must remove
  folds: 5              # for the held-out score
  as_classes: false     # take a target of many different numbers as classes
  group: null           # rows that share this column's value stay in one fold
  time: null            # later rows are predicted from earlier ones
  independent_rows: false  # true takes no group or time unasked
  weight: null          # the column of row weights
  ignore: []            # columns to leave out; on the command line, a+b
  keep: []              # columns to offer even if they look like identifiers
  sheet: null           # the workbook's sheet
  decimal: null         # "." or ","
  date_order: null      # day-first or month-first
  na_values: []         # more values that mean missing; on the command line, a+b
  keep_na: false        # take NA, null and ? among words for labels
  sep: null             # one character, tab or space
  transpose: false      # each case is a column
  keep_case: false      # keep labels apart that differ only in letter case
  header: true          # false names the columns column_1, column_2, ...
  header_row: null      # the row of names, counted from 1
  category: []          # columns to read as categories
  number: []            # columns to read as numbers
  text: []              # columns of free text
