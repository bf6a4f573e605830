# The herd's two speeds, on two test functions.
#   swarmlib sweep --config sweeps/ikh_kmeans.yaml --out results/ikh_kmeans_sweep
notebook: ikh_kmeans
grid:
  induced_speed: [0.003, 0.01, 0.03]
  foraging_speed: [0.01, 0.02, 0.05]
parameters:
  datasets: []
  functions: [sphere, rastrigin]
  methods: [IKH, KH]
  n_runs: 10
  extras: false
