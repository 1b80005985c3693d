#include "providers/http/lanes.h"

#include <algorithm>

namespace tenon::http {
namespace {

constexpr int kTransfersAtOnce = 32;
constexpr int kResetsBeforeRetiring = 900;
// libcurl would not reuse an older connection.
constexpr Duration kLongestIdle = std::chrono::minutes(2);

}  // namespace

Lanes::Lane& Lanes::Join(CURL* handle, Instant now) {
  // Lanes fill from the front, so those that a past burst needed are at the back.
  while (!lanes_.empty() && lanes_.back()->transfers == 0 &&
         now - lanes_.back()->last_used > kLongestIdle) {
    lanes_.pop_back();
  }
  auto found = std::ranges::find_if(lanes_, [](const auto& lane) {
    return lane->transfers < kTransfersAtOnce && lane->resets < kResetsBeforeRetiring;
  });
  if (found == lanes_.end()) {
    found = lanes_.insert(found, std::make_unique<Lane>());
    (*found)->caches.reset(curl_share_init());
    curl_share_setopt((*found)->caches.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt((*found)->caches.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }
  Lane& lane = **found;
  ++lane.transfers;
  curl_easy_setopt(handle, CURLOPT_SHARE, lane.caches.get());
  return lane;
}

void Lanes::Leave(Lane& lane, CURL* handle, Instant now) {
  long version = 0;  // stays so if no response came
  curl_easy_getinfo(handle, CURLINFO_HTTP_VERSION, &version);
  curl_easy_setopt(handle, CURLOPT_SHARE, nullptr);
  if (version != CURL_HTTP_VERSION_1_1) ++lane.resets;
  lane.last_used = now;
  if (--lane.transfers == 0 && lane.resets >= kResetsBeforeRetiring) {
    std::erase_if(lanes_, [&lane](const auto& each) { return each.get() == &lane; });
  }
}

}  // namespace tenon::http
