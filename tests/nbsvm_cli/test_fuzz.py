import runpy
import subprocess
import sys


def test_every_target_of_the_fuzzer_reads_its_valid_sample_and_survives_a_damaged_one(root, work, monkeypatch):
    command = [sys.executable, root / "scripts/fuzz.py", "--no-build", "--seconds", "0", "--folder", work]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    monkeypatch.syspath_prepend(root / "scripts")
    assert result.stdout.count(" 0 findings\n") == len(runpy.run_path(str(command[1]))["TARGETS"])
