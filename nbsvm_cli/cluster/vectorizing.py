"""`vectorize --save-vocab --scheduler`: one pass to count, and one to write, as no machine may keep the rows."""

from functools import reduce

from nbsvm_cli.cluster.runner import is_pattern
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.stages.vectorizing import VocabularyLearner, save_with_rows


def learn_and_write(cluster: Runner, learner: VocabularyLearner, data: TextInput, vocab: str, output: str) -> None:
    total = reduce(VocabularyLearner.merged, cluster.each(data, learner.counted))
    vectorizer = total.finish(data)[0]
    if any(labels is not None and len(labels) != 1 for labels in total.labels):
        list(cluster.map(data, vectorizer.classes.svmlight_labels))  # finds the row to blame before any file is written
    del total
    if is_pattern(output):
        cluster.write(FileSink(output), data, lambda shard: shard.map(vectorizer))
        vectorizer.save(vocab)
    else:
        save_with_rows(vectorizer, vocab, cluster.map(data, vectorizer), output)
