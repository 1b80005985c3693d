#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "daemon/catalog/agent.h"
#include "daemon/catalog/problem.h"
#include "providers/registry/registry.h"
#include "tenon/v1/config.pb.h"

namespace tenon {

// What agents refer to by name: the config file's providers, tools and collections. Safe to share
// between threads.
class Resources {
 public:
  Resources(const v1::Config& config, std::filesystem::path base,
            std::shared_ptr<sql::Database> database, const ProblemSink& problems);

  // A configured provider, or a kind set up from the environment.
  absl::StatusOr<std::shared_ptr<Provider>> FindProvider(const std::string& name) const;

  // An agent's tool entry. Unless it is `trusted`, it may only name what the config file has.
  absl::StatusOr<ToolBinding> Bind(const v1::ToolSource& entry, bool trusted) const;

  // Null if the config's collections are wrong.
  const std::shared_ptr<Collections>& collections() const { return collections_; }
  const v1::Config& config() const { return config_; }
  const std::filesystem::path& base() const { return base_; }

 private:
  absl::StatusOr<ToolBinding> BindAgent(const v1::ToolSource& entry) const;

  const v1::Config config_;
  const std::filesystem::path base_;
  std::map<std::string, absl::StatusOr<ToolBinding>> tools_;
  std::shared_ptr<Collections> collections_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, absl::StatusOr<std::shared_ptr<Provider>>> providers_;
};

// " (did you mean ...?)" among the keys of a map.
template <typename Map>
std::string SuggestKey(const std::string& name, const Map& map,
                       std::vector<std::string_view> others = {}) {
  for (const auto& entry : map) others.push_back(entry.first);
  return DidYouMean(name, others);
}

}  // namespace tenon
