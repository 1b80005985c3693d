#include "daemon/retrieval/ranking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace tenon::retrieval {

bool Allows(const Allowed& allowed, int64_t chunk) {
  return !allowed || std::ranges::binary_search(*allowed, chunk);
}

void Best::Add(Hit hit) {
  if (!Wants(hit)) return;
  if (heap_.size() == limit_) {
    std::ranges::pop_heap(heap_, Before);
    heap_.pop_back();
  }
  heap_.push_back(hit);
  std::ranges::push_heap(heap_, Before);
}

Hits Best::Take() {
  std::ranges::sort_heap(heap_, Before);
  return std::move(heap_);
}

Hits WeighTerm(std::span<const Occurrence> occurrences, Corpus corpus) {
  constexpr double kSaturation = 1.2;
  constexpr double kLengthEffect = 0.75;
  const auto chunks = static_cast<double>(corpus.chunks);
  const auto having = static_cast<double>(occurrences.size());
  // Adding 1 keeps the weight positive for a term that most chunks have.
  const double rarity = std::log1p((std::max(chunks - having, 0.0) + 0.5) / (having + 0.5));
  const double per_word = chunks / std::max<double>(corpus.words, 1);
  Hits weights;
  weights.reserve(occurrences.size());
  for (const auto& [chunk, count, length] : occurrences) {
    const double damping = kSaturation * (1 - kLengthEffect + kLengthEffect * length * per_word);
    weights.push_back(
        {chunk, static_cast<float>(rarity * count * (kSaturation + 1) / (count + damping))});
  }
  return weights;
}

Hits SumTerms(std::vector<std::span<const Hit>> terms, const Allowed& allowed, size_t limit) {
  // Sums are made for one range of chunks at a time, in an array that fits the first-level cache.
  constexpr int64_t kRange = 4096;
  std::array<float, kRange> sums{};
  std::array<uint16_t, kRange + 1> touched{};
  Best best(limit);
  while (true) {
    std::erase_if(terms, [](std::span<const Hit> term) { return term.empty(); });
    if (terms.empty()) return best.Take();
    int64_t first = terms.front().front().chunk;
    for (const std::span<const Hit> term : terms) first = std::min(first, term.front().chunk);
    size_t count = 0;
    for (std::span<const Hit>& term : terms) {
      size_t i = 0;
      for (; i < term.size() && term[i].chunk - first < kRange; ++i) {
        const auto slot = static_cast<uint16_t>(term[i].chunk - first);
        touched[count] = slot;
        count += sums[slot] == 0 ? 1 : 0;
        sums[slot] += term[i].score;
      }
      term = term.subspan(i);
    }
    for (const uint16_t slot : std::span(touched).first(count)) {
      const Hit hit{first + slot, std::exchange(sums[slot], 0.0F)};
      if (best.Wants(hit) && Allows(allowed, hit.chunk)) best.Add(hit);
    }
  }
}

Hits Fuse(const Hits& first, const Hits& second, size_t limit) {
  constexpr float kFlattening = 60;
  absl::flat_hash_map<int64_t, float> scores;
  for (const Hits* ranking : {&first, &second}) {
    float rank = 0;
    for (const Hit& hit : *ranking) scores[hit.chunk] += 1 / (kFlattening + ++rank);
  }
  Best best(limit);
  for (const auto& [chunk, score] : scores) best.Add({chunk, score});
  return best.Take();
}

}  // namespace tenon::retrieval
