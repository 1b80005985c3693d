// TENON_RUNS sets how many seeds each test plays.

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "tests/runtime/run/world.h"

namespace tenon::test {
namespace {

uint64_t Seeds() {
  const char* count = std::getenv("TENON_RUNS");
  return count == nullptr ? 5000 : std::strtoull(count, nullptr, 10);
}

TEST(Simulation, EveryRunKeepsThePromises) {
  std::map<std::pair<int, int>, int> endings;
  for (uint64_t seed = 0; seed < Seeds(); ++seed) {
    const v1::RunEvent last = World(seed, {.chaos = true, .approvals = true}).Play();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
    ++endings[{last.event_case(), last.error().kind()}];
  }
  // A response, a block, and each of the nine errors that the state machine can give.
  EXPECT_EQ(endings.size(), 11U);
}

TEST(Simulation, APausedAndResumedRunEqualsAnUninterruptedOne) {
  uint64_t paused = 0;
  for (uint64_t seed = 0; seed < Seeds(); ++seed) {
    World straight(seed, {});
    World pausing(seed, {.approvals = true});
    v1::RunEvent expected = straight.Play();
    const v1::RunEvent actual = pausing.Play();
    // Each pause is one more event.
    expected.set_sequence(expected.sequence() + pausing.state().progress().pauses());
    ASSERT_EQ(actual.SerializeAsString(), expected.SerializeAsString()) << "seed " << seed;
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
    paused += pausing.state().progress().pauses() > 0;
  }
  EXPECT_GT(paused, Seeds() / 20);
}

}  // namespace
}  // namespace tenon::test
