# The colony, the classifiers and the protocols are the published ones.
replication:
  seeds: 10                 # repeats of every experiment, from `seed` on; each draws new splits
  route: pheromone          # as published, or shortest
