#pragma once

#include <algorithm>
#include <ctime>
#include <vector>

#include "tests/daemon/store/test_database.h"

namespace tenon::testing {

// Each prints its figures.
void BenchRuns(const TestDatabase& database);
void BenchAppends(const TestDatabase& database);

inline double MillisecondsSince(Instant start) {
  return std::chrono::duration<double, std::milli>(Loop::Now() - start).count();
}

// Of all this process's threads. A PostgreSQL server's is not included.
inline double CpuMilliseconds() {
  return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

// The median time of `step(0)` to `step(count - 1)`.
template <typename Step>
double MedianMilliseconds(size_t count, Step step) {
  std::vector<double> times;
  for (size_t i = 0; i < count; ++i) {
    const Instant start = Loop::Now();
    step(i);
    times.push_back(MillisecondsSince(start));
  }
  std::ranges::sort(times);
  return times[count / 2];
}

}  // namespace tenon::testing
