def test_a_score_that_overflows_names_its_row(nbsvm, cases):
    assert "<stdin>:2: " in nbsvm.fails("predict", "-", cases / "clean.model", input="1 1:1\n1 1:1e308\n")
