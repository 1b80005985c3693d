#include "daemon/system/cpus.h"

#include <gtest/gtest.h>

#include "tests/daemon/system/scratch_folder.h"

namespace tenon {
namespace {

TEST(CpuQuota, IsZeroWithoutALimit) {
  const ScratchFolder root;
  EXPECT_EQ(CpuQuota(root.path(), "pod/app"), 0);
  root.Write("pod/app/cpu.max", "max 100000\n");
  root.Write("cpu/cpu.cfs_quota_us", "-1\n");
  root.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(root.path(), "pod/app"), 0);
}

TEST(CpuQuota, RoundsUp) {
  const ScratchFolder root;
  for (const auto& [quota, cpus] : {std::pair{"10000", 1U}, {"200000", 2U}, {"200001", 3U}}) {
    root.Write("cpu.max", std::string(quota) + " 100000\n");
    EXPECT_EQ(CpuQuota(root.path(), ""), cpus) << quota;
  }
}

TEST(CpuQuota, IsTheTightestOfTheGroupAndItsAncestors) {
  const ScratchFolder root;
  root.Write("cpu.max", "800000 100000\n");
  root.Write("pod/cpu.max", "150000 50000\n");
  root.Write("pod/app/cpu.max", "400000 100000\n");
  root.Write("pod/other/cpu.max", "100000 100000\n");
  EXPECT_EQ(CpuQuota(root.path(), "pod/app"), 3);
}

TEST(CpuQuota, ReadsCgroupVersionOne) {
  const ScratchFolder root;
  root.Write("cpu/cpu.cfs_quota_us", "250000\n");
  root.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(root.path(), ""), 3);
}

}  // namespace
}  // namespace tenon
