#pragma once

#include <curl/curl.h>

#include <memory>
#include <vector>

#include "providers/http/easy.h"
#include "runtime/base/time.h"

namespace tenon::http {

// Splits a pool into lanes: caches of connections and TLS sessions that each serve a few transfers
// at a time. Over HTTP/2 a lane has one connection to each host. One big cache fails in four ways
// with libcurl 7.88:
//  - Each request searches all of a host's connections.
//  - Each event on an HTTP/2 connection makes it visit every stream there.
//  - When an HTTP/2 connection is full, every request of a burst opens another.
//  - It resets every HTTP/2 stream, even a finished one. After 1,000 resets, servers built on
//    nghttp2 take that for an attack and drop the connection. So a lane retires before then.
class Lanes {
 public:
  struct Lane {
    std::unique_ptr<CURLSH, Calls<curl_share_cleanup>> caches;
    int transfers = 0;
    int resets = 0;
    Instant last_used;
  };

  // Call Join before libcurl gets the handle, and Leave after it has let go.
  Lane& Join(CURL* handle, Instant now);
  void Leave(Lane& lane, CURL* handle, Instant now);

 private:
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace tenon::http
