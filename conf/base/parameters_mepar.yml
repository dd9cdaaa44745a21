mepar:
  strategies: [published, covering]
  folds: 10                 # on a set with its own test rows, the number of seeds
  max_conditions: null      # the most conditions in a list
  tree_leaves: 8            # of the decision tree beside the lists

  published:
    population_size: 100
    n_genes: 25
    n_generations: 250
    crossover: one_point    # or two_point, uniform
    crossover_rate: 0.9
    mutation: published     # keeps a gene's kind and column; redraw changes all of it
    mutation_rate: 0.2      # for each gene

  covering:                 # one such search for each rule
    population_size: 50
    n_genes: 16
    n_generations: 60
    crossover: one_point
    crossover_rate: 0.9
    mutation: redraw
    mutation_rate: 0.2
    min_gain: 0.0005        # share of the baseline's errors that a condition must put right
