#!/usr/bin/env bash
# What `sweep DATA --folds 10 --alphas 0.1,0.25,1 --costs 0.1,1,10` replaces: a loop of the stage commands, at its
# quickest. It scales rows while reading them, sweeps all betas in one pass, and runs a fold on each core.
#
#   bash grid_loop.sh DATA > table.tsv
set -euo pipefail

one_fold() {
  local work=$2/$3
  nbsvm split "$1" "$work.train" "$work.test" --folds 10 --fold "$3" --threads 1
  for alpha in 0.1 0.25 1; do
    nbsvm calc-lcr $alpha "$work.train" -o "$work.lcr" --threads 1
    for cost in 0.1 1 10; do
      nbsvm train -c $cost --lcr "$work.lcr" "$work.train" "$work.model" --threads 1
      nbsvm sweep "$work.test" "$work.model" --lcr "$work.lcr" --tag alpha=$alpha --tag cost=$cost --threads 1
    done
  done
}
export -f one_fold

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
seq 10 | xargs -n 1 -P "$(nproc)" bash -ec 'one_fold "$@"' bash "$1" "$folder"
