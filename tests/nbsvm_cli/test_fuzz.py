import runpy
import subprocess
import sys


def test_the_fuzzer_runs_every_target(root, work):
    command = [sys.executable, root / "scripts/fuzz.py", "--no-build", "--seconds", "0", "--folder", work]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(" 0 findings\n") == len(runpy.run_path(str(command[1]))["TARGETS"])
