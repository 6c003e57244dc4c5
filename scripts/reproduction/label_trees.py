"""The peers for thousands of labels, Omikuji and napkinXC, with their default settings.

They read tf-idf rows in the format of the Extreme Classification Repository, and each keeps its model in a folder.
"""

from pathlib import Path

from reproduction.rows import read_columns, read_lines, write_lines

TOP = 5


def write_tfidf(train: Path, test: Path, train_output: Path, test_output: Path) -> list[str]:
    """Write the tf-idf of the words that two training rows hold, and return the labels that the numbers stand for."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(min_df=2, sublinear_tf=True)
    (labels, texts), (test_labels, test_texts) = read_columns(train), read_columns(test)
    names = sorted({name for own in labels for name in own.split(",")})
    numbers = {name: str(number) for number, name in enumerate(names)}
    parts = (
        (train_output, labels, vectorizer.fit_transform(texts).sorted_indices()),
        (test_output, [names[0]] * len(test_labels), vectorizer.transform(test_texts)),  # a row needs some label
    )
    for path, own_labels, matrix in parts:
        lines = [f"{matrix.shape[0]} {matrix.shape[1]} {len(names)}"]
        for own, start, end in zip(own_labels, matrix.indptr, matrix.indptr[1:], strict=False):
            pairs = map("{}:{:.5f}".format, matrix.indices[start:end].tolist(), matrix.data[start:end].tolist())
            lines.append(" ".join([",".join(numbers[name] for name in own.split(",")), *pairs]))
        write_lines(path, lines)
    return names


def omikuji_train(data: str, model: str) -> None:
    import omikuji

    omikuji.Model.train_on_data(data).save(model)


def omikuji_predict(data: str, model: str) -> list[list[int]]:
    import omikuji

    forest, answers = omikuji.Model.load(model), []
    forest.densify_weights()  # as its own program does before it predicts
    for line in read_lines(Path(data))[1:]:
        pairs = [(int(index), float(value)) for index, value in (pair.split(":") for pair in line.split()[1:])]
        answers.append([label for label, _ in forest.predict(pairs, top_k=TOP)])
    return answers


def napkinxc_train(data: str, model: str) -> None:
    from napkinxc.models import PLT

    PLT(model, seed=0).fit_on_file(data)


def napkinxc_predict(data: str, model: str) -> list[list[int]]:
    from napkinxc.models import PLT

    return PLT(model).predict_for_file(data, top_k=TOP)


PEERS = {"Omikuji": (omikuji_train, omikuji_predict), "napkinXC": (napkinxc_train, napkinxc_predict)}
