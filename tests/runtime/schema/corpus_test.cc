#include "tests/runtime/schema/corpus.h"

#include <gmock/gmock.h>

#include <iostream>
#include <map>

#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/validate.h"

namespace tenon::schema {
namespace {

using testing::Pair;
using testing::UnorderedElementsAre;

class SchemaCorpusTest : public CorpusTest {
 protected:
  // The verdict, which both ways of asking must share.
  static bool Verdict(const Schema& schema, json::Value data) {
    const bool fits = Fits(schema.root(), data);
    const std::vector<Violation> violations = Validate(schema.root(), data);
    EXPECT_EQ(violations.empty(), fits);
    for (const Violation& violation : violations) EXPECT_NE(violation.keyword, kLimitKeyword);
    return fits;
  }

  // The files of the JSON Schema Test Suite in which some case fails, with how many do.
  std::map<std::string, int> SuiteFailures(const std::string& folder, Draft draft) {
    const std::string suite = "json-schema-test-suite/";
    std::map<std::string, std::string> remotes;
    for (const auto& path : Files(suite + "remotes")) {
      const std::string name = path.lexically_relative(corpus_ / suite / "remotes");
      remotes["http://localhost:1234/" + name] = Contents(path);
    }
    std::map<std::string, int> failures;
    int cases = 0;
    for (const auto& path : Files(suite + "tests/" + folder)) {
      const std::string name = path.lexically_relative(corpus_ / suite / "tests" / folder);
      const Options options = {Profile::kLenient, name.starts_with("optional/"), draft, &remotes};
      json::Document file;
      EXPECT_TRUE(file.Parse(Contents(path)).ok()) << name;
      for (const json::Value group : file.root().items()) {
        const auto schema = Schema::Compile(json::ToText(group["schema"]), options);
        for (const json::Value test : group["tests"].items()) {
          ++cases;
          if (schema.ok() && Verdict(**schema, test["data"]) == test["valid"].is_true()) continue;
          ++failures[name];
          std::cout << name << ": " << group["description"].string() << ": "
                    << test["description"].string() << " " << schema.status().message() << "\n";
        }
      }
    }
    EXPECT_GT(cases, 600);
    std::cout << cases << " cases\n";
    return failures;
  }
};

// docs/schemas.md gives the reason for each exception. All are in optional files.
TEST_F(SchemaCorpusTest, PassesTheSuiteForDraft2020) {
  EXPECT_THAT(SuiteFailures("draft2020-12", Draft::k2020),
              UnorderedElementsAre(Pair("optional/format/idn-email.json", 1),
                                   Pair("optional/format/idn-hostname.json", 3)));
}

TEST_F(SchemaCorpusTest, PassesTheSuiteForDraft7) {
  EXPECT_THAT(SuiteFailures("draft7", Draft::k7),
              UnorderedElementsAre(Pair("optional/content.json", 4),
                                   Pair("optional/format/idn-email.json", 1),
                                   Pair("optional/format/idn-hostname.json", 3)));
}

TEST_F(SchemaCorpusTest, PassesTheSuiteForDraft4) {
  EXPECT_THAT(SuiteFailures("draft4", Draft::k4),
              UnorderedElementsAre(Pair("optional/zeroTerminatedFloats.json", 1)));
}

TEST_F(SchemaCorpusTest, CompilesRealSchemasAndAgreesOnTheirInstances) {
  double schemas = 0, compiled = 0, instances = 0, agreed = 0;
  for (const auto& path : Files("real-world-schemas/data")) {
    json::Document file;
    EXPECT_TRUE(file.Parse(Contents(path)).ok()) << path;
    const auto schema = Schema::Compile(json::ToText(file.root()["schema"]), {Profile::kLenient});
    ++schemas;
    compiled += schema.ok();
    if (!schema.ok()) std::cout << path.filename() << ": " << schema.status().message() << "\n";
    for (const json::Value test : file.root()["tests"].items()) {
      ++instances;
      if (!schema.ok()) continue;
      if (Verdict(**schema, test["data"]) == test["valid"].is_true()) {
        ++agreed;
        continue;
      }
      const std::vector<Violation> faults = Validate((*schema)->root(), test["data"]);
      std::cout << path.filename() << ": "
                << (faults.empty() ? "accepted" : faults[0].pointer + " " + faults[0].message)
                << "\n";
    }
  }
  std::cout << compiled << " of " << schemas << " schemas compile; " << agreed << " of "
            << instances << " verdicts agree\n";
  EXPECT_GE(compiled / schemas, 0.995);
  EXPECT_GE(agreed / instances, 0.998);
}

}  // namespace
}  // namespace tenon::schema
