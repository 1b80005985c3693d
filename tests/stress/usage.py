"""What a daemon uses, from /proc."""

import os
import re
import resource
from pathlib import Path

MIB = 1 << 20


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
    """Past this much heap and stacks, used or not, an allocation fails and the daemon dies."""
    resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (mib * MIB, mib * MIB))


def allow_many_sockets():
    """Call it after the daemon has started, which must see to its own limit."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
