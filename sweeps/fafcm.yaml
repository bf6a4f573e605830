# How FAFCM depends on the fireflies' light absorption and their number.
#   swarmlib sweep --config sweeps/fafcm.yaml --out results/fafcm_sweep
notebook: fafcm
grid:
  gamma: [0.01, 0.1, 0.9, 10]
  pop_size: [5, 20, 50]
parameters:
  n_runs: 10
  extras: false
