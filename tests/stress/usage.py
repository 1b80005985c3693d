"""What a daemon uses, from /proc."""

import contextlib
import os
import re
import resource
import time
import types
from pathlib import Path

MIB = 1 << 20
# Lines for the end of pytest's report.
COSTS = []


def _status_mib(daemon, key):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{key}:\s+(\d+)", status)[1]) / 1024


def memory_mib(daemon):
    return _status_mib(daemon, "VmRSS")


def peak_mib(daemon):
    return _status_mib(daemon, "VmHWM")


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))


def cpu_seconds(daemon):
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cap_memory(daemon, mib):
    """Past this much memory, touched or not, an allocation fails and the daemon dies.

    The unused part of its threads' stacks does not count, as that depends on the number of CPUs.
    """
    most = int((mib + _status_mib(daemon, "VmData") - memory_mib(daemon)) * MIB)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (most, most))


@contextlib.contextmanager
def measured(daemon, label):
    """Reports what the block cost. Its wall time includes the test's own work."""
    wall, cpu, memory = time.monotonic(), cpu_seconds(daemon), memory_mib(daemon)
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")  # Resets the peak.
    cost = types.SimpleNamespace()
    yield cost
    cost.mib = peak_mib(daemon) - memory
    wall, cpu = time.monotonic() - wall, cpu_seconds(daemon) - cpu
    COSTS.append(f"{label:58} {wall:6.2f} s {cpu:6.2f} s of CPU {cost.mib:+7.1f} MiB")


def allow_many_sockets():
    """Call it after the daemon has started, which must see to its own limit."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
