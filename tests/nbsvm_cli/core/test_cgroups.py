"""Limits are read from model-written copies of what each kind of system shows."""

from math import inf

import pytest

from nbsvm_cli.core import cgroups, limits, parallel

SYSTEMS = {
    "version 2, in a container": ("0::/", {"memory.max": "2000", "cpu.max": "150000 100000"}, 2000, 1.5),
    "version 2, nested": (
        "0::/jobs/7/step",
        {
            "jobs/memory.max": "9000",
            "jobs/7/memory.max": "3000",
            "jobs/7/step/memory.max": "max",
            "jobs/8/memory.max": "1",
            "jobs/cpu.max": "200000 100000",
            "jobs/7/cpu.max": "max 100000",
            "jobs/7/step/cpu.max": "400000 100000",
        },
        3000,
        2,
    ),
    "version 1, nested": (
        "5:cpuset:/other\n4:memory:/jobs/a:b\n3:cpu,cpuacct:/jobs\n1:name=systemd:/other\n0::/",
        {
            "memory/memory.limit_in_bytes": "9223372036854771712",
            "memory/jobs/a:b/memory.limit_in_bytes": "4000",
            "memory/other/memory.limit_in_bytes": "1",
            "cpu,cpuacct/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "cpu,cpuacct/jobs/cpu.cfs_quota_us": "50000",
            "cpu,cpuacct/jobs/cpu.cfs_period_us": "100000",
        },
        4000,
        0.5,
    ),
    "version 1, in a container": (
        "4:memory:/docker/abc\n3:cpu:/docker/abc",
        {"memory/memory.limit_in_bytes": "5000", "cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"},
        5000,
        3,
    ),
    "no limits": ("0::/user", {"user/memory.max": "max", "user/cpu.max": "max 100000"}, inf, inf),
}


@pytest.mark.parametrize(("membership", "files", "memory", "cores"), SYSTEMS.values(), ids=SYSTEMS)
def test_the_least_limit_above_the_process_holds(tmp_path, membership, files, memory, cores):
    contents = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (cgroups.memory_bytes(str(tmp_path)), cgroups.cores(str(tmp_path))) == (memory, cores)


def test_a_system_without_groups_has_no_limit(tmp_path):
    assert cgroups.memory_bytes(str(tmp_path)) == cgroups.cores(str(tmp_path)) == inf


@pytest.mark.parametrize(("quota", "cores"), [(0.5, 1), (2.5, 3), (100, 8), (inf, 8)])
def test_a_quota_lowers_the_threads(monkeypatch, quota, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(cgroups, "cores", lambda: quota)
    assert parallel.available_cores() == cores


def test_a_groups_limit_bounds_memory_and_workers(monkeypatch):
    monkeypatch.setattr(cgroups, "memory_bytes", lambda: 1000)
    monkeypatch.setattr(limits, "_memory_in_use", lambda: (0, 300))
    assert limits.memory_limit() == 1000
    assert [limits.workers_that_fit(4, size, reserved=100) for size in (10, 200, 201, 5000)] == [4, 3, 2, 1]
