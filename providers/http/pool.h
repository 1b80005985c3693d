#pragma once

#include <curl/curl.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "providers/http/client.h"
#include "providers/http/easy.h"
#include "providers/http/lanes.h"
#include "providers/http/poller.h"
#include "runtime/base/time.h"

namespace tenon::http {

class Pool;

// One exchange. libcurl's callbacks only record what arrived. The listener hears of it after
// libcurl has returned, so it may start and cancel requests, and gets a whole read at once.
struct Transfer : std::enable_shared_from_this<Transfer> {
  Easy easy;
  Lanes::Lane* lane = nullptr;
  Pool* pool = nullptr;          // null once libcurl no longer has the handle
  Listener* listener = nullptr;  // null once it must hear no more
  Pending drain_timer;           // set while an unwanted end is read, to keep the connection

  int status = 0;
  Headers headers;
  size_t header_bytes = 0;
  enum class Head { kArriving, kComplete, kDelivered } head = Head::kArriving;
  std::string body;
  std::optional<absl::Status> end;
  std::string_view closing_words;  // empty once they have come
  bool is_gathering = false;       // whether the body waits for the pool's next hand-over
  bool has_news = false;
  bool in_on_body = false;  // whose result decides whether a cancelled transfer is drained
};

// A loop's connections and the transfers on them: libcurl's multi-socket API.
class Pool {
 public:
  // Bytes may wait in a socket for up to `max_delay`, to be read with others.
  Pool(Loop& loop, Duration max_delay);
  ~Pool();

  // `transfer` has a prepared handle.
  absl::Status Add(const std::shared_ptr<Transfer>& transfer);
  void Remove(Transfer& transfer);

 private:
  static int OnSocket(CURL* easy, curl_socket_t socket, int what, void* pool, void* unused);
  static int OnTimer(CURLM* multi, long milliseconds, void* pool);
  static size_t OnHeader(char* data, size_t size, size_t count, void* transfer);
  static size_t OnData(char* data, size_t size, size_t count, void* transfer);
  static int OnClose(void* pool, curl_socket_t socket);

  void Act(curl_socket_t socket, int events);
  Duration LongestRest() const;
  void ActIfDue();
  void ArmTimer();
  // The sizes are those of the bytes that wait to be delivered.
  void NotePace(size_t bytes_before, size_t bytes_now);
  bool InFlood() const;
  void NoteNews(Transfer& transfer);
  void Gather(Transfer& transfer);
  void DeliverNews();
  void Deliver(Transfer& transfer);

  Loop& loop_;
  const Duration max_delay_;
  Instant busy_since_;  // when transfers_ was last empty
  Instant last_flood_;
  curl_socket_t acting_on_ = CURL_SOCKET_BAD;
  Poller poller_;
  std::unique_ptr<CURLM, Calls<curl_multi_cleanup>> multi_;
  Lanes lanes_;
  absl::flat_hash_map<CURL*, std::shared_ptr<Transfer>> transfers_;
  std::vector<std::shared_ptr<Transfer>> news_;
  std::vector<std::weak_ptr<Transfer>> gathering_;
  Pending hand_over_;
  std::string spare_body_;  // lent to each transfer in turn, so that a waiting one has no buffer

  Instant due_ = kNever;    // when libcurl wants to be called
  Instant armed_ = kNever;  // when timer_ fires
  Pending timer_;
  Pending soon_;
};

}  // namespace tenon::http
