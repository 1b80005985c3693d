#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "daemon/retrieval/collections.h"

namespace tenon {

// One `Retrieval` of an agent. Its `mode`, `name` and `description` are for the caller to act on.
// Safe to share between threads. It must outlive its Pendings.
class Retriever {
 public:
  using Context = google::protobuf::Map<std::string, std::string>;

  // Checks the entry, and neither dials nor opens anything. It keeps `collections` alive.
  static absl::StatusOr<std::shared_ptr<Retriever>> Make(const v1::Retrieval& config,
                                                         std::shared_ptr<Collections> collections,
                                                         const std::filesystem::path& base);

  virtual ~Retriever() = default;

  // InvalidArgument if the context lacks a value that a filter needs. Retrieve fails likewise; call
  // this to refuse a run before its first model turn.
  virtual absl::Status CheckContext(const Context& context) const = 0;

  // Best first. `query` is plain UTF-8 text of any length.
  virtual Pending Retrieve(Loop& loop, std::string_view query, const Context& context,
                           const std::string& tenant, store::Done<Passages> done) const = 0;
};

}  // namespace tenon
