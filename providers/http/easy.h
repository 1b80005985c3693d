#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "providers/http/client.h"

namespace tenon::http {

// Makes a libcurl clean-up function the deleter of a unique_ptr.
template <auto Function>
struct Calls {
  void operator()(auto* handle) const { Function(handle); }
};

// A request as a libcurl easy handle, with the memory that the handle points into.
class Easy {
 public:
  Easy() = default;
  Easy(const Easy&) = delete;
  Easy& operator=(const Easy&) = delete;

  // InvalidArgument if the request could not be sent as it is written.
  absl::Status Prepare(Request request);

  // What libcurl's result for this handle means to a Listener.
  absl::Status Explain(CURLcode result) const;

  CURL* get() const { return handle_.get(); }

 private:
  absl::Status SetHeaders(const Headers& headers);

  std::string body_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, Calls<curl_slist_free_all>> headers_;
  std::unique_ptr<CURL, Calls<curl_easy_cleanup>> handle_;
};

}  // namespace tenon::http
