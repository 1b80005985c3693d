#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "providers/io/loop.h"
#include "runtime/contracts/tool.h"
#include "tenon/v1/tool.pb.h"

namespace tenon::tools {

using Discovered = absl::StatusOr<std::shared_ptr<const ToolList>>;

// A server's description of its tools, as it came.
struct Listing {
  std::string bytes;
  // It holds while the source's version stays the same, and until it expires.
  uint64_t version = 0;
  Instant expires = kNever;
};

// Remembers a server's tools for all workers, and asks the server once however many runs wait.
// Lookups run on a thread of their own, so that they outlast the run that started them and compile
// no schema on a worker. Safe to share between threads.
class Catalog {
 public:
  // Its methods are called on home().
  class Server {
   public:
    virtual ~Server() = default;
    virtual Pending Fetch(Loop& home, Callback<absl::StatusOr<Listing>> done) = 0;
    // Is not called again while the bytes stay the same.
    virtual absl::StatusOr<ToolList> Define(const std::string& bytes) = 0;
  };

  Catalog(const v1::ToolSource& config, Server& server);
  ~Catalog() { Stop(); }

  std::shared_ptr<const ToolList> Known(uint64_t version) const;
  Pending Discover(Loop& loop, Callback<Discovered> done);

  // The catalog's own loop. Its thread starts on first use.
  Loop& home();
  // Ends that thread, after which the caller's takes its place.
  void Stop();

 private:
  void LookUp();
  Discovered Adopt(Listing listing);
  void Answer(Discovered tools);

  const std::string name_;
  const Duration patience_;
  Server& server_;
  Loop home_;
  std::once_flag started_;
  std::thread thread_;
  Pending lookup_;
  Pending timer_;

  // Written under the mutex, and only on home().
  mutable std::mutex mutex_;
  Listing listing_;
  std::shared_ptr<const ToolList> tools_;
  // Under the mutex. Not empty exactly while a lookup is under way.
  std::vector<Callback<Discovered>> waiting_;
};

}  // namespace tenon::tools
