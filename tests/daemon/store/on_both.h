#pragma once

#include <cstdlib>
#include <string_view>

#include "daemon/store/open.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/daemon/store/test_database.h"

#define TENON_SKIP_WITHOUT(available, what)                                         \
  if (!(available)) {                                                               \
    const char* require_all = std::getenv("TENON_REQUIRE_ALL");                     \
    if (require_all != nullptr && std::string_view(require_all) == "1") {           \
      FAIL() << (what) << " is missing";                                            \
    }                                                                               \
    GTEST_SKIP() << (what) << " is missing: run tests/support/postgres.sh install"; \
  }

#define TENON_ON_BOTH(suite)                                                                     \
  INSTANTIATE_TEST_SUITE_P(On, suite,                                                            \
                           ::testing::Values(sql::Dialect::kSqlite, sql::Dialect::kPostgres),    \
                           [](const auto& test) {                                                \
                             return test.param == sql::Dialect::kSqlite ? "Sqlite" : "Postgres"; \
                           })

namespace tenon::testing {

MATCHER(Succeeds, "") {
  *result_listener << arg.status();
  return arg.ok();
}

MATCHER_P2(FailsWith, code, text, "") {
  *result_listener << arg.status();
  return arg.status().code() == code &&
         std::string(arg.status().message()).find(text) != std::string::npos;
}

// Gives each test an empty database, once on SQLite and once on PostgreSQL.
class OnBoth : public ::testing::TestWithParam<sql::Dialect> {
 protected:
  void SetUp() override {
    database_ = TestDatabase::Make(GetParam());
    TENON_SKIP_WITHOUT(database_ != nullptr, "PostgreSQL");
  }

  bool sqlite() const { return GetParam() == sql::Dialect::kSqlite; }

  // As another process would, with connections of its own. Slowness alone fails no test.
  Storage Open(Duration lease_time = std::chrono::hours(1),
               Duration patience = std::chrono::seconds(60)) {
    return Must(OpenStore(database_->url(), "/", {lease_time, patience}));
  }

  Loop loop_;
  std::unique_ptr<TestDatabase> database_;
};

}  // namespace tenon::testing
