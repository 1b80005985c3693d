#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "tests/bench/store/bench.h"

namespace {

int Usage() {
  std::fputs(
      "usage, from the project's root:\n"
      "  bench_store sqlite|postgres runs|appends\n"
      "  bench_store sqlite|postgres keyword|hybrid [CHUNKS...]   (default: 10000 100000)\n",
      stderr);
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace std::string_literals;
  namespace bench = tenon::testing;
  using tenon::sql::Dialect;
  if (argc < 3 || (argv[1] != "sqlite"s && argv[1] != "postgres"s)) return Usage();
  std::vector<size_t> sizes;
  for (int i = 3; i < argc; ++i) {
    if (!absl::SimpleAtoi(argv[i], &sizes.emplace_back()) || sizes.back() < 100) return Usage();
  }
  if (sizes.empty()) sizes = {10'000, 100'000};
  std::ranges::sort(sizes);
  const auto database =
      bench::TestDatabase::Make(argv[1] == "sqlite"s ? Dialect::kSqlite : Dialect::kPostgres);
  if (database == nullptr) {
    std::fputs("PostgreSQL is missing: run tests/support/postgres.sh install\n", stderr);
    return 1;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string what = argv[2];
  if (what == "runs") {
    bench::BenchRuns(*database);
  } else if (what == "appends") {
    bench::BenchAppends(*database);
  } else if (what == "keyword" || what == "hybrid") {
    bench::BenchSearch(*database, sizes, what == "hybrid");
  } else {
    return Usage();
  }
}
