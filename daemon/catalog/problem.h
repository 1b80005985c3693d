#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tenon {

// One fault in a config.
struct ConfigProblem {
  // Field names, map keys and list indexes from the root, such as {"agents", "support", "model"}.
  std::vector<std::string> path;
  std::string message;
};

// Adds problems at one place in a config.
class ProblemSink {
 public:
  explicit ProblemSink(std::vector<ConfigProblem>& problems) : problems_(problems) {}

  ProblemSink operator/(std::string key) const {
    ProblemSink inner = *this;
    inner.path_.push_back(std::move(key));
    return inner;
  }
  ProblemSink operator/(int index) const { return *this / std::to_string(index); }

  void Add(std::string message) const { problems_.push_back({path_, std::move(message)}); }

  // Adds the status if it is an error, and says whether it was OK.
  bool Check(const absl::Status& status) const {
    if (!status.ok()) Add(std::string(status.message()));
    return status.ok();
  }

 private:
  std::vector<ConfigProblem>& problems_;
  std::vector<std::string> path_;
};

}  // namespace tenon
