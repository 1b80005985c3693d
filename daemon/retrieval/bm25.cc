#include "daemon/retrieval/bm25.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace tenon::retrieval {
namespace {

constexpr double kSaturation = 1.2;
constexpr double kLengthEffect = 0.75;
// Sums are made for one window of chunks at a time, in an array that fits the first-level cache.
constexpr int64_t kWindow = 2048;

// One term's progress through the chunks.
class Cursor {
 public:
  Cursor(const Postings& postings, Corpus corpus) : rest_(postings.all()) {
    const auto chunks = static_cast<double>(corpus.chunks);
    const auto having = static_cast<double>(rest_.size());
    // Adding 1 keeps the weight positive for a term that most chunks have.
    const double rarity = std::log1p((std::max(chunks - having, 0.0) + 0.5) / (having + 0.5));
    scale_ = static_cast<float>(rarity * (kSaturation + 1));
    per_word_ = static_cast<float>(kSaturation * kLengthEffect * chunks /
                                   std::max(static_cast<double>(corpus.words), 1.0));
    ceiling_ = Weigh(postings.ideal());
  }

  float ceiling() const { return ceiling_; }
  int64_t next_chunk() const {
    return rest_.empty() ? std::numeric_limits<int64_t>::max() : rest_.front().chunk();
  }

  float Weigh(Occurrence occurrence) const {
    constexpr auto kBase = static_cast<float>(kSaturation * (1 - kLengthEffect));
    const auto count = static_cast<float>(occurrence.count());
    const auto length = static_cast<float>(occurrence.chunk_length());
    return scale_ * count / (count + kBase + per_word_ * length);
  }

  // Moves on to `chunk`, in steps that double, and gives what it passed.
  std::span<const Occurrence> Advance(int64_t chunk) {
    size_t reach = 1;
    while (reach < rest_.size() && rest_[reach].chunk() < chunk) reach *= 2;
    const auto end =
        std::ranges::lower_bound(rest_.first(std::min(reach, rest_.size())).subspan(reach / 2),
                                 chunk, {}, &Occurrence::chunk);
    const std::span<const Occurrence> passed(rest_.begin(), end);
    rest_ = rest_.subspan(passed.size());
    return passed;
  }

  // Chunks must be asked for in rising order.
  float WeightIn(int64_t chunk) {
    Advance(chunk);
    return next_chunk() == chunk ? Weigh(rest_.front()) : 0;
  }

 private:
  std::span<const Occurrence> rest_;
  float scale_;
  float per_word_;
  float ceiling_;
};

// Every score is summed in the order of the cursors, so equal chunks get equal scores.
class Ranker {
 public:
  Ranker(std::span<const Postings* const> terms, Corpus corpus, size_t limit) : best_(limit) {
    for (const Postings* term : terms) {
      if (!term->all().empty()) cursors_.emplace_back(*term, corpus);
    }
    std::ranges::stable_sort(cursors_, std::greater(), &Cursor::ceiling);
    remaining_.resize(cursors_.size() + 1);
    for (size_t i = cursors_.size(); i-- > 0;) {
      remaining_[i] = remaining_[i + 1] + cursors_[i].ceiling();
    }
    leading_ = cursors_.size();
  }

  Hits Run(const Allowed& allowed) {
    while (true) {
      // A look-up costs as much as several additions, and a margin rules out most candidates
      // without one.
      while (leading_ > 0 && Hopeless(2 * remaining_[leading_ - 1])) --leading_;
      int64_t first = std::numeric_limits<int64_t>::max();
      for (size_t i = 0; i < leading_; ++i) first = std::min(first, cursors_[i].next_chunk());
      if (first == std::numeric_limits<int64_t>::max()) return best_.Take();
      SumWindow(first);
      for (size_t word = 0; word < touched_.size(); ++word) {
        for (uint64_t bits = std::exchange(touched_[word], 0); bits != 0; bits &= bits - 1) {
          const auto slot = static_cast<int64_t>(word * 64 + std::countr_zero(bits));
          Consider({first + slot, std::exchange(sums_[slot], 0.0F)}, allowed);
        }
      }
    }
  }

 private:
  // The factor is more than the rounding error of a sum of thousands of terms.
  bool Hopeless(float at_most) const { return at_most * 1.001F < threshold_; }

  void SumWindow(int64_t first) {
    for (Cursor& cursor : std::span(cursors_).first(leading_)) {
      for (const Occurrence occurrence : cursor.Advance(first + kWindow)) {
        const auto slot = static_cast<size_t>(occurrence.chunk() - first);
        sums_[slot] += cursor.Weigh(occurrence);
        touched_[slot / 64] |= uint64_t{1} << slot % 64;
      }
    }
  }

  void Consider(Hit hit, const Allowed& allowed) {
    if (Hopeless(hit.score + remaining_[leading_]) || !Allows(allowed, hit.chunk)) return;
    for (size_t i = leading_; i < cursors_.size(); ++i) {
      hit.score += cursors_[i].WeightIn(hit.chunk);
      if (Hopeless(hit.score + remaining_[i + 1])) return;
    }
    best_.Add(hit);
    threshold_ = best_.threshold();
  }

  // Highest ceiling first. Only chunks that one of the first `leading_` has are candidates.
  std::vector<Cursor> cursors_;
  size_t leading_;
  // The most that the cursors from each one on can add.
  std::vector<float> remaining_;
  Best best_;
  float threshold_ = 0;
  std::array<float, kWindow> sums_{};
  std::array<uint64_t, kWindow / 64> touched_{};
};

}  // namespace

Hits RankByBm25(std::span<const Postings* const> terms, Corpus corpus, const Allowed& allowed,
                size_t limit) {
  return Ranker(terms, corpus, limit).Run(allowed);
}

}  // namespace tenon::retrieval
