# The open choices in each paper. Each is a parameter of its notebook, and its first level is the default.
# A step that survives in the paper's text is not here: changing one is a repair, not a reading.
#
# by_seed: choices that are drawn once for each seed, so that its draws can share their slowest runs.
# fixed: parameters that all draws share. Fewer runs keep the whole sample within 90 minutes.
# caveat: shown wherever the paper's verdicts are.

rmfo_kmeans:
  fixed: {judged_runs: 60}
  choices:
    scale:
      none: The paper mentions no scaling.
      minmax: Scaling is routine, and often goes unmentioned.
    fitness:
      mean_distance: A sister paper by two of the authors uses the mean distance in each cluster.
      distance_sum: The plain sum is the field's usual fitness, and fits the surviving words too.
    moth_encoding:
      per_cluster: The paper gives a moth the dimension of one sample.
      joint: It is the usual encoding in swarm clustering.
    flame_memory:
      true: Mirjalili's code keeps old flames, and the paper says that they store the best found.
      false: The paper also describes the flames as the current moths, sorted.
    distance_to:
      own: Mirjalili's code measures to the flame of the moth's own rank.
      circled: A spiral round a flame should measure to that flame.
    mfo_start:
      random: Random rows are how K-means starts.
      uniform: Uniform points in the box are how a swarm starts.
    mfo_fitness:
      same: The paper calls the fitness new, but the curves in one figure should measure the same thing.
      distance_sum: The new fitness is one of RMFO's two changes, so MFO should lack it.
    kmeans_run:
      step: The paper alternates single iterations.
      converged: '"K-means from those centres" can mean a whole run.'
    needed:
      settled: One reads off where a curve goes flat.
      race: One reads off which curve gets to a common level first.
    stall_panel:
      wine: Wine is named last among the three, so it is probably panel (c).
      glass: The figure is lost, and Glass has the most centres to place.
    walls:
      source: Mirjalili's code clips.
      reflect: The paper is silent, and clipped moths stick.
    thresholds: &thresholds
      usual: Our best guess at what the paper's words mean in numbers.
      lenient: The words may mean less, so each margin gives way.
      strict: The words may mean more, so each margin tightens.

ikh_kmeans:
  caveat: >-
    IKH's failures owe much to the replacement rule in its text, which stops the herd from converging and may not be
    what the authors ran. They copied part of their Table 1 from other papers, and our set S, control charts and
    genetic algorithm are stand-ins. The 48 readings hold only twelve different herds.
  by_seed: [scale, split_by, mutation_by, pool, crossover, largest_k, budget, walls]
  choices:
    scale:
      none: The paper mentions no scaling.
      minmax: A fixed Gaussian width makes most sense on scaled data.
    split_by:
      means: Cutting at mean costs needs no parameter, and the paper lists none.
      ranks: Fixed shares of 20%, 60% and 20% are the other common rule.
    mutation_by:
      level: The krill herd's other terms all use the cost between best and worst.
      cost: The surviving formula says just "fit". On data, ours is the error of data brought near size 1.
    pool:
      2: Twice the herd is the least that leaves a real choice.
      10: The size is unstated, and a long sequence is cheap.
    crossover:
      true: It is in Gandomi's code.
      false: The paper never mentions it.
    largest_k:
      fixed: Ten is a round limit above every true number.
      root: The square root of the rows is the textbook limit.
    budget:
      per_k: The paper states none on data, so we give 30 krill 10,000 evaluations for each k.
      benchmark: The only stated budget is 100 krill and 100,000 evaluations for a run.
    walls:
      source: Each rival follows its source, and is reflected where that is silent.
      clip: Clipping is the simplest rule. The krill keep their own.
    compactness_weight:
      0.5: Equal weights are the usual choice, and the paper gives only the range.
      0.2: The authors may have stressed proximity.
      0.8: Or compactness.
    proximity_width:
      one: The measure's source, as we recall it, sets 2σ² to 1.
      variance: The data's total variance makes the score independent of units.
    compactness:
      radius: The measure's source, as we recall it, takes the square root.
      variance: The paper speaks of variances.
    functions:
      "[sphere, rosenbrock, rastrigin, griewank, ackley, schwefel]": The customary six.
      "[sphere, schwefel_1_2, rastrigin, griewank, ackley, schwefel]": Quadric is a possible member, in the place of Rosenbrock.
      "[sphere, rosenbrock, rastrigin, schwefel_1_2, ackley, schwefel]": Or in the place of Griewank.
    cpso_size:
      same: The paper gives a population of 100.
      fifth: It copied some results from elsewhere, and PyPop7's CPSO has 20 particles in each swarm.
    with_hga:
      true: The paper has four rivals.
      false: The paper's genetic algorithm is unknown, and our stand-in should not decide a verdict.
    thresholds: *thresholds

fafcm:
  choices:
    fcm_start:
      random: From random rows FCM often fails on Glass, as the paper saw it do.
      memberships: The paper says random centres, but it used MATLAB, whose fcm gets them from random memberships.
      uniform: The paper speaks of random centres.
    fcm_step:
      best: The paper says that FCM strengthens the swarm's local search.
      none: The English abstract has FCM only at the end.
      all: A step for every member is a common design.
    pso_step:
      same: The two hybrids should differ only in their swarm.
      none: A plain particle swarm is the likelier rival, if the step is the paper's own idea.
    swarm_start:
      uniform: Yang's code starts uniformly in the box.
      random: Clustering codes often start from rows of the data.
    pop_size:
      20: Yang's code has 20.
      10: The paper gives no number, and it may be smaller.
      50: Or larger.
    walls:
      source: Fireflies are clipped, as in Yang's code, and particles reflected.
      clip: Clipping both is the simplest rule.
      reflect: Neither should stick to a wall.
    thresholds: *thresholds

faap:
  caveat: >-
    FAAP's formula for its fitness is lost. The only objective that its text states falls as clusters are added,
    so it cannot give the fewer clusters that the paper reports. The authors probably ran something else, and
    these verdicts judge the text. Its gains also imply a weaker adaptive baseline than either of ours.
  choices:
    scale:
      minmax: The paper says only "normalised", which most often means this.
      standard: It can also mean z-scores.
    squared:
      true: The damaged formula keeps a 2, as in Frey and Dueck.
      false: The prose says Euclidean distance.
    fitness:
      distance: Affinity propagation's clusters gather round exemplars.
      sse: A within-cluster distance is usually taken round the means.
    top:
      0.5: Half a lost symbol, credited to Wang, who starts at half the median.
      1.0: The symbol may have been twice that, which puts the top at the median.
    spacing:
      linear: The paper draws its preferences within the limits, and says no more.
      log: The preferences span two powers of ten.
    max_iter:
      20: No setting survives, and this is a modest search in two dimensions.
      5: Each evaluation is a whole run, and the paper reports short times.
    scan:
      wang: The steps of Wang's code.
      useful: The paper gives no details, so it may have started higher, fallen faster and kept small clusters.
    ap_damping:
      0.5: The setting in Wang's demonstration.
      0.9: Heavy damping is the usual remedy for oscillation.
    agreement:
      accuracy: Clusters are usually matched to classes one to one.
      purity: The paper's sum runs over the clusters found.
    gain:
      size: The paper gives a figure for each gain.
      direction: The size rests on its baselines, while its point is that FAAP is better.
    timed:
      search: The search is part of the method.
      last_run: Nothing else could be faster than one run of affinity propagation.
    walls:
      source: Yang's code clips.
      reflect: The paper is silent, and a clipped firefly sticks.
    thresholds: *thresholds

mmpa_gmm:
  fixed: {judged_runs: 60}
  choices:
    scale:
      minmax: S_Dbw adds up variances, so it needs comparable features.
      none: The paper mentions no scaling.
    em_start:
      partition: The conclusion says that means and covariances are optimised.
      identity: The results speak only of optimised centres, and this is the textbook start from them.
      pooled: One pooled covariance is the careful start from centres.
      searched: The conclusion can also mean that the swarm searches the variances.
    s_dbw:
      halkidi: The original index.
      kim: A later form, with confidence boxes.
      tong: The default of the s-dbw package for Python.
    functions:
      "[sphere, step, rastrigin, ackley]": Our errors on the first two resemble the paper's.
      "[sphere, schwefel_2_22, rastrigin, griewank]": The first two of the usual list, and two with many minima.
      "[sphere, schwefel_1_2, ackley, griewank]": Another pick from that list.
      "[schwefel_2_22, rosenbrock, ackley, schwefel]": A pick in which two optima lie off the origin.
    converged_at:
      0.001: A customary tolerance.
      1.0: The paper's own mean on its second function misses 0.001.
    circle_map:
      improved: This variant circulates in public code, and is nearly uniform.
      classic: The paper's improvement is lost. This is the map without it, so it cannot judge MMPA-8.
    curves:
      square: The simplest curves that behave as the paper says.
      cosine: Cosine schedules are common.
      sigmoid: So are sigmoid ones.
    per_agent:
      false: The plain predators change phase all together.
      true: A random draw is often made inside the loop over the agents.
    follow:
      mean: Grey wolves take the plain mean of three moves.
      weighted: A hierarchy suggests that the better leader counts for more.
      shared: The plain predators draw their random steps once in each iteration.
    inertia:
      falling: From 0.9 to 0.4 is the usual setting of the particle swarm.
      constant: So is a constant 0.729, with pulls of 1.494.
    gmm_start:
      random: Random responsibilities, the plainest meaning of a random start.
      random_from_data: Random rows as the means.
    gain:
      size: The paper gives a figure for each gain.
      direction: The size rests on its rivals, while its point is that MMPA-GMM is better.
    indices:
      usual: NMI by the arithmetic mean, and the F-measure by classes.
      other: NMI by the geometric mean, and the F-measure by pairs.
    walls:
      source: Predators and wolves are clipped, as in their code, and particles reflected.
      clip: Clipping them all is the simplest rule.
      reflect: None should stick to a wall.
    thresholds: *thresholds
