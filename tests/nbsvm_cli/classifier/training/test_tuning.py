import json
import random
import shlex
from pathlib import Path

import pytest


def tuned_options(nbsvm, *arguments):
    result = nbsvm.run("fit", *arguments, "--tune", "-o", "tuned")
    assert result.exit_code == 0, result.stderr
    return result.stderr.splitlines()[-1], result.stderr


def score(nbsvm, model, data, metric="accuracy"):
    return json.loads(nbsvm("evaluate", model, data, "--json"))[metric]


@pytest.mark.parametrize("multi", [False, True])
def test_the_printed_options_give_the_same_model_and_a_search_repeats(multi, nbsvm, rows, tsv):
    data = [(label + ",extra" * (multi and "w3 " in text), text) for label, text in rows(300)]
    given = [tsv(data), *["--label-sep", ","] * multi]
    options, _ = tuned_options(nbsvm, *given, "--threads", 1, "--seed", 4, "--metric", "macro-f1")
    nbsvm("fit", *given, *shlex.split(options), "-o", "again")
    assert Path("again").read_bytes() == Path("tuned").read_bytes()
    assert tuned_options(nbsvm, *given, "--threads", 3, "--seed", 4, "--metric", "macro-f1")[0] == options


def test_it_finds_character_ngrams_when_only_they_can_tell(nbsvm, tsv):
    chance = random.Random(0)
    data = [(stem, f"{chance.randrange(10**6)}{stem}{chance.randrange(10**6)}") for stem in ("cat", "dog") * 150]
    train, test = tsv(data[:200]), tsv(data[200:], "test.tsv")
    nbsvm("fit", train, "-o", "plain", "--ngrams", 2)
    assert "chars" in tuned_options(nbsvm, train)[0]
    assert score(nbsvm, "plain", test) == 0.5
    assert score(nbsvm, "tuned", test) == 1


def test_macro_f1_leans_towards_a_rare_class(nbsvm, rows, tsv):
    def skewed(seed):
        return [row for n, row in enumerate(rows(6000, 2, seed, 0.12)) if row[0] == "c0" or n % 24 == 1]

    train, test = tsv(skewed(0)), tsv(skewed(1), "test.tsv")
    nbsvm("fit", train, "-o", "plain")
    assert "--favor-rare" in tuned_options(nbsvm, train, "--metric", "macro-f1")[0]
    assert score(nbsvm, "tuned", test, "macro_f1") > score(nbsvm, "plain", test, "macro_f1")


def test_given_settings_stay_fixed(nbsvm, rows, tsv):
    options, _ = tuned_options(nbsvm, tsv(rows(200)), "--ngrams", 1, "--beta", 0.5, "-c", 2)
    assert "chars" not in options
    members = options.replace(" --blend ", "\n").replace("=", " ").replace(",", " ").splitlines()
    for member in filter(str.strip, members):
        assert all(setting in f"{member} " for setting in ("ngrams 1 ", "beta 0.5 ", "cost 2 "))


def test_a_time_limit_ends_the_search_with_a_usable_model(nbsvm, rows, tsv):
    _, account = tuned_options(nbsvm, tsv(rows(300, signal=0.8)), "--time-limit", 1e-6)
    assert "Tried 1 candidate " in account
    assert "until the time limit" in account
    assert score(nbsvm, "tuned", tsv(rows(100, seed=1, signal=0.8), "test.tsv")) > 0.8


def test_max_features_gets_a_single_model(nbsvm, rows, tsv):
    assert "--blend" not in tuned_options(nbsvm, tsv(rows(200)), "--max-features", 50)[0]
