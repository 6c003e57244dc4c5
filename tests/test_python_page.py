import re
import shutil
from pathlib import Path


def test_the_examples_run_and_give_what_their_comments_say(root, nbsvm):
    shutil.copytree(root / "data", "data", ignore=lambda _, names: set(names) - {"tickets.csv"})
    code = "".join(re.findall(r"(?s)```python\n(.*?)```", (root / "docs/guides/python.md").read_text()))
    checked, results = re.subn(r"(?m)^(.+)  # (.+)$", r"assert \1 == \2, \1", code)
    assert results == 5
    exec(checked, {})
    nbsvm("fit", "data/tickets.csv", "--tune", "-o", "same.model")
    assert Path("tickets.model").read_bytes() == Path("same.model").read_bytes()
    assert nbsvm("classify", "billing.model", input="I was charged twice\n") == "True\n"
