semi_supervised:
  trees: [unpruned, pruned]
  shares: [0.1, 0.2, 0.3, 0.4, 0.5]  # labelled; the variants are compared at the smallest
  labelling: majority                # who labels a batch: all trees so far, or the last
  repeats: 5                         # of two-fold cross-validation
  stratify: false                    # true draws the labelled rows class by class; the paper does not
