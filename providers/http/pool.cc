#include "providers/http/pool.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "providers/io/loop.h"
#include "runtime/base/text.h"

namespace tenon::http {
namespace {

constexpr long kMaxConnectionsKept = 16384;
constexpr size_t kMaxHeaderBytes = size_t{256} * 1024;
// With this much at once a socket is muted, and with a flood later requests get large buffers.
constexpr size_t kTorrentBytes = size_t{8} * 1024;
constexpr size_t kFloodBytes = size_t{48} * 1024;
constexpr int kFloodBufferBytes = 120 * 1024;
constexpr size_t kMostFloodBuffers = 32;
constexpr Duration kFloodMemory = std::chrono::seconds(1);
constexpr Duration kGatherTime = std::chrono::milliseconds(100);
constexpr Duration kDrainTime = std::chrono::seconds(1);

int CurlEvents(uint32_t events) {
  // After an error or a hang-up, a read yields the remaining bytes and then the cause.
  return ((events & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
         ((events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0);
}

}  // namespace

Pool::Pool(Loop& loop, Duration max_delay)
    : loop_(loop),
      max_delay_(max_delay),
      poller_(
          loop, [this](int socket, uint32_t events) { Act(socket, CurlEvents(events)); },
          [this] { return LongestRest(); }) {
  [[maybe_unused]] static const CURLcode kInitialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_.reset(curl_multi_init());
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &OnSocket);
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &OnTimer);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, kMaxConnectionsKept);
}

Pool::~Pool() {
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, nullptr);
  for (const auto& [handle, transfer] : std::exchange(transfers_, {})) Remove(*transfer);
}

absl::Status Pool::Add(const std::shared_ptr<Transfer>& transfer) {
  CURL* handle = transfer->easy.get();
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, &OnHeader);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer.get());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, &OnData);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer.get());
  curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, &OnClose);
  curl_easy_setopt(handle, CURLOPT_CLOSESOCKETDATA, this);
  const Instant now = Loop::Now();
  // A transfer keeps its buffer while it waits, so only a few get a large one.
  if (InFlood() && transfers_.size() < kMostFloodBuffers) {
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, long{kFloodBufferBytes});
  }
  transfer->lane = &lanes_.Join(handle, now);
  if (const CURLMcode code = curl_multi_add_handle(multi_.get(), handle); code != CURLM_OK) {
    lanes_.Leave(*transfer->lane, handle, now);
    return absl::UnavailableError(curl_multi_strerror(code));
  }
  if (transfers_.empty()) busy_since_ = now;
  transfer->pool = this;
  transfers_.emplace(handle, transfer);
  return absl::OkStatus();
}

void Pool::Remove(Transfer& transfer) {
  CURL* handle = transfer.easy.get();
  curl_multi_remove_handle(multi_.get(), handle);
  lanes_.Leave(*transfer.lane, handle, Loop::Now());
  transfer.pool = nullptr;
  transfer.drain_timer.reset();
  transfers_.erase(handle);
}

int Pool::OnSocket(CURL* /*easy*/, curl_socket_t socket, int what, void* pool, void* /*unused*/) {
  const uint32_t events =
      ((what & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) | ((what & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U);
  // Returning an error would end every transfer. One that cannot be watched times out alone.
  static_cast<Pool*>(pool)->poller_.Watch(socket, events);
  return 0;
}

// libcurl may report that it is done with a socket only after closing it, when the number can
// already be another's.
int Pool::OnClose(void* pool, curl_socket_t socket) {
  static_cast<Pool*>(pool)->poller_.Watch(socket, 0);
  return close(socket);
}

int Pool::OnTimer(CURLM* /*multi*/, long milliseconds, void* pool) {
  Pool& self = *static_cast<Pool*>(pool);
  self.due_ = milliseconds < 0 ? kNever : Loop::Now() + std::chrono::milliseconds(milliseconds);
  if (milliseconds != 0) {
    self.ArmTimer();
  } else if (!self.soon_) {
    self.soon_ = self.loop_.Soon([&self] {
      self.soon_.reset();
      self.ActIfDue();
    });
  }
  return 0;
}

// libcurl moves its deadline several times for each request. Setting a timer is a system call, so
// one that is too early is left to fire.
void Pool::ArmTimer() {
  if (due_ >= armed_) return;
  armed_ = due_;
  timer_ = loop_.At(due_, [this] {
    armed_ = kNever;
    ActIfDue();
    ArmTimer();
  });
}

// A lone short exchange is never slowed by more than a small share of its own time.
Duration Pool::LongestRest() const {
  constexpr int kShare = 8;
  if (transfers_.empty()) return Duration::zero();
  return std::min(max_delay_, (Loop::Now() - busy_since_) / kShare);
}

void Pool::ActIfDue() {
  if (due_ > Loop::Now()) return;
  due_ = kNever;
  Act(CURL_SOCKET_TIMEOUT, 0);
}

size_t Pool::OnHeader(char* data, size_t /*size*/, size_t count, void* transfer) {
  Transfer& self = *static_cast<Transfer*>(transfer);
  self.header_bytes += count;
  if (self.header_bytes > kMaxHeaderBytes) {
    self.end = absl::ResourceExhaustedError("the response's headers pass the limit of 256 KiB");
    return CURL_WRITEFUNC_ERROR;
  }
  if (self.head != Transfer::Head::kArriving) return count;  // a trailer

  const absl::string_view line = absl::StripAsciiWhitespace({data, count});
  if (line.empty()) {
    long status = 0;
    curl_easy_getinfo(self.easy.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status < 200) {
      self.headers.clear();
      return count;
    }
    self.status = static_cast<int>(status);
    self.head = Transfer::Head::kComplete;
    self.pool->NoteNews(self);
  } else if (const size_t colon = line.find(':'); colon < line.find(' ')) {
    self.headers.emplace_back(line.substr(0, colon),
                              absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  return count;
}

size_t Pool::OnData(char* data, size_t /*size*/, size_t count, void* transfer) {
  Transfer& self = *static_cast<Transfer*>(transfer);
  if (self.listener == nullptr) return count;
  Pool& pool = *self.pool;
  if (self.body.empty() && !self.is_gathering) self.body.swap(pool.spare_body_);
  const size_t before = self.body.size();
  self.body.append(data, count);
  if (pool.max_delay_ > Duration::zero()) pool.NotePace(before, self.body.size());
  const size_t from = before - std::min(before, self.closing_words.size());
  if (self.body.find(self.closing_words, from) != std::string::npos) self.closing_words = {};
  if (!self.is_gathering || self.closing_words.empty() || self.body.size() >= kTorrentBytes) {
    pool.NoteNews(self);
  }
  return count;
}

// libcurl reads for as long as anything is there, so it would chase a fast server event by event.
void Pool::NotePace(size_t bytes_before, size_t bytes_now) {
  const auto passed = [&](size_t mark) { return bytes_before < mark && bytes_now >= mark; };
  if (passed(kTorrentBytes))
    poller_.Mute(acting_on_, InFlood() ? 2 * kFloodBufferBytes : CURL_MAX_WRITE_SIZE);
  if (passed(kFloodBytes)) last_flood_ = Loop::Now();
}

bool Pool::InFlood() const { return Loop::Now() - last_flood_ < kFloodMemory; }

void Pool::NoteNews(Transfer& transfer) {
  if (!std::exchange(transfer.has_news, true)) news_.push_back(transfer.shared_from_this());
}

// Between two tokens, a run's state leaves the processor's cache. Decoding ten of them together
// therefore costs little more than decoding one.
void Pool::Gather(Transfer& transfer) {
  if (transfer.closing_words.empty() || std::exchange(transfer.is_gathering, true)) return;
  gathering_.push_back(transfer.weak_from_this());
  if (gathering_.size() > 1) return;
  hand_over_ = loop_.After(kGatherTime, [this] {
    for (const std::weak_ptr<Transfer>& weak : std::exchange(gathering_, {})) {
      const std::shared_ptr<Transfer> each = weak.lock();
      if (each == nullptr) continue;
      each->is_gathering = false;
      if (!each->body.empty()) NoteNews(*each);
    }
    DeliverNews();
  });
}

void Pool::Act(curl_socket_t socket, int events) {
  int count = 0;
  acting_on_ = socket;
  curl_multi_socket_action(multi_.get(), socket, events, &count);
  acting_on_ = CURL_SOCKET_BAD;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    Transfer& transfer = *transfers_.at(message->easy_handle);
    if (!transfer.end) transfer.end = transfer.easy.Explain(message->data.result);
    NoteNews(transfer);
    Remove(transfer);
  }
  DeliverNews();
}

void Pool::DeliverNews() {
  // By index: cancelling an HTTP/2 stream can make libcurl report more.
  for (size_t i = 0; i < news_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    Deliver(*news_[i]);
  }
  news_.clear();
}

void Pool::Deliver(Transfer& transfer) {
  transfer.has_news = false;
  if (transfer.listener != nullptr && transfer.head == Transfer::Head::kComplete) {
    transfer.head = Transfer::Head::kDelivered;
    transfer.listener->OnHeaders(transfer.status, std::exchange(transfer.headers, {}));
  }
  if (transfer.listener != nullptr && !transfer.body.empty()) {
    std::string body = std::move(transfer.body);
    transfer.body.clear();
    transfer.in_on_body = true;
    const bool wants_more = transfer.listener->OnBody(body);
    transfer.in_on_body = false;
    body.clear();
    Gather(transfer);
    // One that gathers needs a buffer of its own, but not a torrent's.
    (transfer.is_gathering && body.capacity() < kTorrentBytes ? transfer.body : spare_body_) =
        std::move(body);
    if (!wants_more) transfer.listener = nullptr;
    if (transfer.listener == nullptr && transfer.pool != nullptr) {
      if (wants_more) return Remove(transfer);
      transfer.drain_timer = loop_.After(kDrainTime, [this, &transfer] { Remove(transfer); });
    }
  }
  if (transfer.listener != nullptr && transfer.end) {
    std::exchange(transfer.listener, nullptr)->OnEnd(*std::move(transfer.end));
  }
}

}  // namespace tenon::http
