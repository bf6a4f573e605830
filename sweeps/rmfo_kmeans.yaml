# Whether more moths help, and whether the verdicts survive scaling.
#   swarmlib sweep --config sweeps/rmfo_kmeans.yaml --out results/rmfo_kmeans_sweep
notebook: rmfo_kmeans
grid:
  pop_size: [10, 30, 60]
  scale: [none, minmax]
parameters:
  extras: false
