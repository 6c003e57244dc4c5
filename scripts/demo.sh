#!/usr/bin/env bash
# A tour on the model-written samples in data/. Usage: demo.sh FOLDER, where the files it makes will go.
set -euo pipefail
data=$(cd "$(dirname "$0")/../data" && pwd)
mkdir -p "${1:?give a folder to work in}"
cd "$1"
cp "$data/tickets.csv" "$data/train.tsv" "$data/test.tsv" .

step() {
  printf '$ %s\n' "$1"
  eval "$1"
}

printf '# Text in, labels out\n'
step 'nbsvm fit tickets.csv -o tickets.model'
step 'echo "I was charged twice" | nbsvm classify tickets.model --scores'

printf '\n# NBSVM, stage by stage: text, ratios, model, beta\n'
step 'nbsvm vectorize train.tsv --ngrams 2 --save-vocab vocab > train.svm'
step 'nbsvm vectorize test.tsv --vocab vocab > test.svm'
step 'nbsvm calc-lcr 1 train.svm > train.lcr'
step 'nbsvm train --lcr train.lcr train.svm nbsvm.model'
step 'nbsvm sweep test.svm nbsvm.model --lcr train.lcr --betas 0:1:0.25'

printf '\n# SCDV: word vectors, clusters, document vectors, model\n'
step 'nbsvm scdv-fit train.tsv --architecture svd --dim 32 --clusters 4 --min-count 1 -o scdv'
step 'nbsvm scdv-transform scdv train.tsv | nbsvm train - scdv.model'
step 'nbsvm scdv-transform scdv test.tsv | nbsvm predict - scdv.model labels'
step 'nbsvm scdv-clusters scdv --importance scdv.model'
