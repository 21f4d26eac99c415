"""The limits of a container, from mocked cgroup files."""

import os
import sys

import pytest

from truepos import Files
from truepos._kernels import resources, thread_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="cgroups are Linux's")
GB = 10**9


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": GB, "cpu.max": "150000 100000"}),
        (
            "0::/jobs/7",
            {
                "jobs/memory.max": GB,
                "jobs/7/memory.max": "max",
                "jobs/cpu.max": "max 100000",
                "jobs/7/cpu.max": "200000 100000",
            },
        ),
        (
            "4:memory:/docker/7\n2:cpu,cpuacct:/docker/7\n0::/",
            {
                "memory/memory.limit_in_bytes": GB,
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100000,
                "cpu/docker/7/cpu.cfs_quota_us": 200000,
                "cpu/docker/7/cpu.cfs_period_us": 100000,
            },
        ),
    ],
    ids=["v2", "nested v2", "v1"],
)
def test_defaults_keep_within_the_container(monkeypatch, request, groups, files):
    texts = {f"/sys/fs/cgroup/{name}": f"{value}\n" for name, value in files.items()}
    texts["/proc/self/cgroup"] = groups
    monkeypatch.setattr(resources, "_read", lambda path: texts.get(path, ""))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.delenv("TRUEPOS_THREADS", raising=False)
    resources._processors_in_quota.cache_clear()
    request.addfinalizer(resources._processors_in_quota.cache_clear)
    assert (Files("a.csv").memory_limit, thread_count()) == (GB // 2, 2)
