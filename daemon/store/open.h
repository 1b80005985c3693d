#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/contracts/store.h"

namespace tenon {

namespace sql {
class Database;
}

struct StoreOptions {
  Duration lease_time = std::chrono::seconds(15);
  // How long a call waits for a lock or a connection before it is Unavailable.
  Duration patience = std::chrono::seconds(5);
};

struct Storage {
  std::shared_ptr<Store> store;
  // What the store lives in, which document collections share.
  std::shared_ptr<sql::Database> database;
};

// `url` is `sqlite:PATH`, with a relative path starting at `base`; a `postgresql://` URL; or empty,
// for `tenon/state.db` under XDG_STATE_HOME. This only checks the URL: files, connections and
// threads come with the first call that needs them. No error quotes a password.
absl::StatusOr<Storage> OpenStore(std::string_view url, const std::filesystem::path& base,
                                  const StoreOptions& options = {});

}  // namespace tenon
