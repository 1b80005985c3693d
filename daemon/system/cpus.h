#pragma once

#include <cstdint>
#include <filesystem>

namespace tenon {

// How many CPUs this process may use: those that it may run on, within its cgroup's quota.
uint32_t UsableCpus();

// The tightest CPU quota, rounded up, of `group` and its ancestors in the cgroup tree at `root`;
// zero if there is none.
uint32_t CpuQuota(const std::filesystem::path& root, std::filesystem::path group);

}  // namespace tenon
