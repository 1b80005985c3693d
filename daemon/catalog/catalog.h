#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/catalog/agent.h"
#include "daemon/catalog/problem.h"
#include "daemon/catalog/resources.h"

namespace tenon {

// The agents of one version of the config, and those that callers added. Safe to share between
// threads.
class Catalog {
 public:
  using Found = absl::StatusOr<std::shared_ptr<const Agent>>;

  // The result is of no use if any problem was added.
  Catalog(const v1::Config& config, const std::filesystem::path& base,
          std::shared_ptr<sql::Database> database, std::vector<ConfigProblem>& problems);

  // An empty id finds the only agent. NotFound suggests the nearest id.
  Found Find(const std::string& id) const;

  // An agent from a request. Equal ones are built once.
  Found Inline(const v1::Agent& definition) const;

  // FailedPrecondition for an agent of the config file.
  absl::Status Register(const v1::Agent& definition);
  absl::Status Delete(const std::string& id);

  // Builds the agents that were registered with an earlier version anew.
  void KeepRegistered(const Catalog& earlier, const ProblemSink& problems);

  // Ordered by id.
  std::vector<std::shared_ptr<const Agent>> List() const;

  const std::shared_ptr<Collections>& collections() const { return resources_.collections(); }
  const v1::Config& config() const { return resources_.config(); }

 private:
  // Checks that the agents that one has as tools exist.
  void CheckCallees(const Agent& agent, const ProblemSink& problems) const;

  const Resources resources_;
  mutable LruCache<const Agent> inline_{256, size_t{32} << 20};
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Agent>> agents_;
};

// An agent without the commands, addresses, headers and options of the config file.
v1::Agent PublicDefinition(const Agent& agent);

}  // namespace tenon
