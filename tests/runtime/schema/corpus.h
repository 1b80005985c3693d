#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

// For tests that read outside data under $TENON_CORPUS. Without it they are skipped, or fail if
// TENON_REQUIRE_ALL is 1.
class CorpusTest : public testing::Test {
 protected:
  void SetUp() override {
    const char* corpus = std::getenv("TENON_CORPUS");
    if (corpus && std::filesystem::is_directory(corpus)) {
      corpus_ = corpus;
      return;
    }
    const char* required = std::getenv("TENON_REQUIRE_ALL");
    ASSERT_FALSE(required && std::string_view(required) == "1") << "TENON_CORPUS is not a folder";
    GTEST_SKIP() << "TENON_CORPUS is not a folder";
  }

  // The JSON files in and below a folder of the corpus, sorted.
  std::vector<std::filesystem::path> Files(const std::string& folder) const {
    std::vector<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus_ / folder)) {
      if (entry.path().extension() == ".json") paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    return paths;
  }

  static std::string Contents(const std::filesystem::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }

  std::filesystem::path corpus_;
};

}  // namespace tenon
