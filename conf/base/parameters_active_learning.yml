active_learning:
  # The first splitter and the first learner are held while the other varies.
  splitters: [information_gain, chi_square, anova, relieff]
  learners: [naive_bayes, neighbours, tree, forest, perceptron]
  splits: 2       # stratified 70/30 splits into a pool and test rows
  queries: 100    # labels to ask for, after the first two of each class
  batch_size: 5   # labels asked for between two fits; CoActive asks for one of each class
  max_rows: 1000  # of the pool, and of the test rows
