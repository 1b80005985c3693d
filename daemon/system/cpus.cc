#include "daemon/system/cpus.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace tenon {

uint32_t CpuQuota(const std::filesystem::path& root, std::filesystem::path group) {
  int64_t tightest = 0;
  const auto consider = [&tightest](int64_t quota, int64_t period) {
    if (quota <= 0 || period <= 0) return;
    const int64_t cpus = (quota + period - 1) / period;
    tightest = tightest == 0 ? cpus : std::min(tightest, cpus);
  };
  for (;; group = group.parent_path()) {
    int64_t quota = 0;
    int64_t period = 0;
    std::ifstream(root / group / "cpu.max") >> quota >> period;
    consider(quota, period);
    if (group.empty()) break;
  }
  // Version 1, where a container sees its own group at the root.
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(root / "cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream(root / "cpu/cpu.cfs_period_us") >> period;
  consider(quota, period);
  return static_cast<uint32_t>(tightest);
}

uint32_t UsableCpus() {
  cpu_set_t set;
  const auto cpus =
      static_cast<uint32_t>(sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1);
  std::ifstream groups("/proc/self/cgroup");
  std::string group;
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) group = line.substr(4);
  }
  const uint32_t quota = CpuQuota("/sys/fs/cgroup", group);
  return quota == 0 ? cpus : std::min(cpus, quota);
}

}  // namespace tenon
