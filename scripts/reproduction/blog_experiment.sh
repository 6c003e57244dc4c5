#!/usr/bin/env bash
# The NBSVM blog post's experiment, with the formula's ratios and with the post's own smoothing.
#
#   bash scripts/reproduction/blog_experiment.sh [CORPORA] > sweep.tsv
#
# It trains on 8,000 shuffled rows of each class of news20.binary and tests on the rest. Without that file it uses a
# likeness made from 20news. PER_CLASS and BETAS change the number of rows and the list of betas.
set -euo pipefail

corpora=${1:-data}
per_class=${PER_CLASS:-8000}
betas=${BETAS:-0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -f $corpora/news20.binary/all.svm.gz ]]; then
  data=news20.binary
  nbsvm data2binary "$corpora/news20.binary/all.svm.gz" > "$work/all"
elif [[ -f $corpora/20news/train.tsv.gz ]]; then
  data=20news
  gzip -dc "$corpora"/20news/{train,test}.tsv.gz |
    LC_ALL=C awk -F '\t' '{ print ($1 ~ /^(sci\.|comp\.|misc\.forsale)/ ? 1 : -1) "\t" $2 }' |
    nbsvm vectorize --format tsv --no-header --ngrams 2 --save-vocab "$work/vocab" > "$work/all"
else
  echo "Error: $corpora has neither news20.binary nor 20news. Run scripts/download_corpora.py." >&2
  exit 1
fi
cd "$work"

for label in 1 -1; do
  awk -v label=$label '$1 == label' all > class
  share=$(LC_ALL=C awk -v kept="$per_class" 'END { if (NR > kept) printf "%.12f", 1 - kept / NR }' class)
  if [[ -z $share ]]; then
    echo "Error: class $label of $data has no rows left for testing after $per_class. Lower PER_CLASS." >&2
    exit 1
  fi
  nbsvm split class "train.$label" "test.$label" --test-size "$share" --split-repeats
done
cat train.1 train.-1 > train
cat test.1 test.-1 > test

# report METHOD BETA MODEL: a row of the table, from predict's "Accuracy = 97.4% (3892/3996)".
report() {
  nbsvm predict test.new "$3" out | awk -F '[ %]' -v OFS='\t' -v data=$data -v method="$1" -v beta="$2" \
    '{ print data, method, beta, $3 }'
}

printf 'data\tmethod\tbeta\taccuracy\n'

for method in binary unit; do
  option=$([[ $method == binary ]] || echo --unit)
  nbsvm data2binary $option < train > train.new
  nbsvm data2binary $option < test > test.new
  nbsvm train -q -s 2 train.new
  report $method "" train.new.model
done

for method in formula blog-smoothing; do
  option=$([[ $method == formula ]] || echo --blog-smoothing)
  nbsvm calc-lcr 0.25 $option < train > train.lcr
  nbsvm data2lcr train.lcr < train > train.new
  nbsvm data2lcr train.lcr < test > test.new
  nbsvm train -q -s 2 train.new
  for beta in $betas; do
    nbsvm model-modif $beta < train.new.model > model
    report $method $beta model
  done
done
