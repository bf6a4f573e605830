# How many fireflies and generations FAAP needs.
#   swarmlib sweep --config sweeps/faap.yaml --out results/faap_sweep
notebook: faap
grid:
  pop_size: [5, 10]
  max_iter: [1, 5, 20]
parameters:
  n_runs: 10
  extras: false
