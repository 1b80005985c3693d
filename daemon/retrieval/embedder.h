#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "daemon/retrieval/shelf.h"
#include "providers/http/client.h"
#include "runtime/contracts/store.h"
#include "tenon/v1/retrieval.pb.h"

namespace tenon::retrieval {

// A client of an OpenAI-compatible embeddings endpoint. Safe to share between threads. It must
// outlive its Pendings.
class Embedder {
 public:
  enum class Purpose : uint8_t { kQuery, kDocument };

  // A missing key is not an error here: each request then fails, naming the variable to set.
  static absl::StatusOr<Embedder> Make(const v1::Embeddings& config,
                                       const std::filesystem::path& base);

  size_t batch_size() const { return config_.batch_size() == 0 ? 32 : config_.batch_size(); }
  // Differs between settings whose vectors cannot be compared.
  std::string identity() const;

  // One vector for each text, all of one size. Tries three times while the endpoint is Unavailable.
  Pending Embed(Loop& loop, Purpose purpose, std::span<const std::string> texts,
                store::Done<std::vector<Vector>> done) const;

 private:
  class Call;

  v1::Embeddings config_;
  // All but the body.
  http::Request request_;
  std::string key_;
  absl::Status usable_;
};

}  // namespace tenon::retrieval
