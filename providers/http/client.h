#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "runtime/base/pending.h"

namespace tenon::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

// The first header of this name, in any case; empty if there is none.
std::string_view Find(const Headers& headers, std::string_view name);

struct Request {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string body;
  // Trusted instead of SSL_CERT_FILE or the system's certificate authorities.
  std::string ca_file;
  // Ignores the proxy variables.
  bool direct = false;
  // Whether the body must be delivered the moment that it arrives. If not, it may wait a few
  // milliseconds to be read with others, which takes much less CPU.
  bool live = true;
  // Text that comes only near the end of the body. If it is set, and `live` is not, the body is
  // handed over about ten times a second until that text or the end arrives. Not copied.
  std::string_view closing_words;
};

// Hears of one exchange: OnHeaders, any number of OnBody, then OnEnd. A failure may come first.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void OnHeaders(int status, const Headers& headers) = 0;
  // Returns false when it has all that it needs. No callback follows, and the connection is kept
  // for reuse if the response ends soon, even when the Pending is destroyed.
  virtual bool OnBody(std::string_view bytes) = 0;
  // OK when the body ended cleanly. Unavailable is worth retrying; other codes, such as that of a
  // bad certificate, are not. The message holds no secret.
  virtual void OnEnd(absl::Status status) = 0;
};

// Sends a request on the loop's pool of connections. TLS is verified, proxy variables apply, and
// redirects are never followed. `listener` must outlive the result.
Pending Send(Loop& loop, Request request, Listener& listener);

}  // namespace tenon::http
