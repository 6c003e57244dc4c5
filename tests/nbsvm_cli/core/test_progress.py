import sys

import pytest

from nbsvm_cli.core import progress


@pytest.mark.parametrize(
    ("terminal", "quiet_seconds", "shown"), [(True, -1, True), (True, 1e9, False), (False, -1, False)]
)
def test_only_long_work_on_a_terminal_gets_a_bar(capsys, monkeypatch, terminal, quiet_seconds, shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress.track(range(5), "counting", total=5)) == [0, 1, 2, 3, 4]
    printed = capsys.readouterr()
    assert ("counting" in printed.err, printed.out) == (shown, "")
