comparison:
  methods: [guided, cosine, ufsaco, rsm, mutual_correlation, rrfs, term_variance, laplacian,
    information_gain, gain_ratio, random]
  # A name under `colonies` may stand there too. The selectors' own options, as in comparison.filters.rrfs.threshold=0.9.
  # The colonies' are as in aco_fs: comparison.cosine.ants=20
  filters: {}
  size: null                # features kept. null: the thesis's size, else half and at most 10

  classifiers: [knn, svm, tree]  # also rbf_svm, forest, naive_bayes, or one of `estimators`
  neighbours: 5
  svm_c: 1.0
  scale: false              # standardise for the classifiers; the filters always see raw columns
  metric: accuracy          # or f1, the mean over classes. Both are stored; this one is ranked
  holdouts: 5               # random splits, shared by all methods
  test_share: 0.3333333333333333
