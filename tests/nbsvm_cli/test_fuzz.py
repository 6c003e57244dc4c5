import runpy
import subprocess
import sys


def test_the_fuzzer_runs_every_target(root, work, monkeypatch):
    command = [sys.executable, root / "scripts/fuzz.py", "--no-build", "--seconds", "0", "--folder", work]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    monkeypatch.syspath_prepend(root / "scripts")
    assert result.stdout.count(" 0 findings\n") == len(runpy.run_path(str(command[1]))["TARGETS"])
