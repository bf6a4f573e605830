# Each combination of MMPA's three modifications, on the test functions.
#   swarmlib sweep --config sweeps/mmpa_gmm.yaml --out results/mmpa_gmm_sweep
notebook: mmpa_gmm
grid:
  chaotic_start: [true, false]
  random_schedule: [true, false]
  hierarchy: [true, false]
parameters:
  datasets: []
  extras: false
