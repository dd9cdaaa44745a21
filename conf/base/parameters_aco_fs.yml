aco_fs:
  # With `table`, aco_fs answers as `antsift select` does. True runs this study on it instead.
  study: false
  strategies: [cosine, guided]
  tuned: false              # take the colony's constants from the latest `tuning` run

  cosine:                   # the published values
    alpha: 0.4              # exponent of the pheromone
    beta: 0.6               # exponent of the heuristic
    rho: 0.9                # share that evaporates in each iteration
    ants: 10
    iterations: 10
    initial_pheromone: 10.0
    runs: 5
    share_counted: 0.8      # the leading share of a route that counts
    eta: d                  # or 1/d, as in earlier work
    route: pheromone        # a run returns the route with the most pheromone, or the shortest
    scale: false            # standardise the columns first

  guided:
    alpha: 1.0              # weight of the pheromone
    beta: 1.0               # weight of the heuristic
    rho: 0.25               # share of the pheromone that each iteration replaces
    ants: 2
    iterations: 10
    patience: 4             # stop once the choice has stood for this many iterations
    runs: 5
    feature_price: 0.008    # share of the loss that a feature must remove
    pool: 64                # how many of the most relevant features are searched
    copy_correlation: 0.993 # above this, a column is a copy
    neighbours: 10          # the ants' feedback: this many neighbours,
    references: 1000        # among this many rows,
    queries: 192            # predict this many
    scale: true

  classifiers: [knn, svm]   # also rbf_svm, tree, forest, naive_bayes
  neighbours: 5
  svm_c: 1.0
  protocols: [holdout, 10fold]
  holdouts: 5
  test_share: 0.3333333333333333
  folds: 10
  inner_folds: 5            # choose the count inside each split, for the held-out score
  grid_points: 60           # counts that a classifier other than knn tries before refining
  random_orders: 3          # shuffles behind the control's best score
  positive_class: null      # F1 of this class; null is the mean over classes
