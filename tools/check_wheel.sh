#!/usr/bin/env bash
# Build the wheel, install it in a new environment, and use it in an empty folder far from the checkout.
# With an argument, install that instead: tools/check_wheel.sh git+file://$PWD
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$uv" build --quiet --wheel --out-dir dist "$root"
"$uv" venv --quiet --python "$root/.venv/bin/python" env
"$uv" pip install --quiet --python env --constraint "$root/requirements.txt" "${1:-$(echo dist/*.whl)}"
mkdir empty && cd empty
../env/bin/swarmlib reproduce fafcm -p n_runs 2
printf 'x;y\n0,5;1\n0,7;2\n9,5;11\n9,9;12\n' > table.csv
../env/bin/swarmlib cluster table.csv --out clusters
../env/bin/swarmlib compare mfo -p functions 1 -p max_evals 90 -p n_runs 2 -p extras false --out study
../env/bin/swarmlib assign clusters table.csv --out again.csv
test -s results/index.html
test "$(cut -d, -f3 clusters/clusters.csv | xargs)" = "cluster 1 1 2 2"
