#include <cstdio>
#include <string>

#include "tests/bench/store/bench.h"

int main(int argc, char** argv) {
  using namespace std::string_literals;
  namespace bench = tenon::testing;
  using tenon::sql::Dialect;
  if (argc != 3 || (argv[1] != "sqlite"s && argv[1] != "postgres"s) ||
      (argv[2] != "runs"s && argv[2] != "appends"s)) {
    std::fputs("usage, from the project's root: bench_store sqlite|postgres runs|appends\n",
               stderr);
    return 2;
  }
  const auto database =
      bench::TestDatabase::Make(argv[1] == "sqlite"s ? Dialect::kSqlite : Dialect::kPostgres);
  if (database == nullptr) {
    std::fputs("PostgreSQL is missing: run tests/support/postgres.sh install\n", stderr);
    return 1;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argv[2] == "runs"s) {
    bench::BenchRuns(*database);
  } else {
    bench::BenchAppends(*database);
  }
}
