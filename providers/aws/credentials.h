#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "runtime/base/pending.h"

namespace tenon::aws {

struct Credentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  absl::Time expiry = absl::InfiniteFuture();
};

// What credentials are looked up in. Tests replace it.
struct Environment {
  // The value of a variable; empty if it is unset.
  std::function<std::string(const char* name)> variable;
  std::function<absl::Time()> now;

  static Environment OfProcess();
};

// AWS_REGION, AWS_DEFAULT_REGION, or the profile's `region` in the shared config file; empty if
// none is set. Reads a file, so call it at start-up.
std::string FindRegion(const Environment& environment = Environment::OfProcess());

// Credentials from the first source that is set up: the environment, a web identity token,
// the shared credentials file, the container endpoint. They are cached, and renewed before they
// expire. Any number of loops may share one, and it may be destroyed before its Pendings.
class CredentialCache {
 public:
  // `region` picks the STS endpoint.
  explicit CredentialCache(std::string region, Environment environment = Environment::OfProcess());

  // Unavailable is worth retrying; Unauthenticated says what to set up. No message holds a secret.
  Pending Get(Loop& loop, Callback<absl::StatusOr<Credentials>> done) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace tenon::aws
