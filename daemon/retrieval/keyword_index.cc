#include "daemon/retrieval/keyword_index.h"

#include <algorithm>

#include "daemon/retrieval/changes.h"

namespace tenon::retrieval {
namespace {

// After more new chunks than this, a search reads its own terms sooner than all of theirs.
constexpr size_t kMostAdded = 2000;

// About a dozen searches read this share of a shelf's words, whatever its size.
constexpr int64_t kShareBeforeLoading = 50;

size_t BytesOf(const Postings& postings) { return postings.all().size_bytes(); }

}  // namespace

Allowed KeywordIndex::Filter(sql::Connection& db, const Shelf& shelf,
                             const MetadataFilter& filter) {
  if (!filter.empty()) Follow(db, shelf);
  Allowed allowed;
  for (const auto& [key, value] : filter) {
    const std::shared_ptr<const Postings> postings = Find(db, shelf, MetadataTerm(key, value));
    std::vector<int64_t> both;
    for (const Occurrence occurrence : postings->all()) {
      if (Allows(allowed, occurrence.chunk())) both.push_back(occurrence.chunk());
    }
    allowed = std::move(both);
  }
  return allowed;
}

Hits KeywordIndex::Search(sql::Connection& db, const Shelf& shelf, const std::string& query,
                          const Allowed& allowed, size_t limit) {
  Follow(db, shelf);
  std::vector<std::shared_ptr<const Postings>> held;
  std::vector<const Postings*> terms;
  for (const std::string& term : QueryTerms(query)) {
    terms.push_back(held.emplace_back(Find(db, shelf, term)).get());
  }
  return RankByBm25(terms, shelf.size, allowed, limit);
}

bool KeywordIndex::TakeWishToLoad(const Shelf& shelf) {
  const std::lock_guard lock(mutex_);
  if (demand_.Get(shelf.serial).read * kShareBeforeLoading <= shelf.size.words ||
      !terms_.HasRoom(shelf.size.words * sizeof(Occurrence))) {
    return false;
  }
  demand_.Put(shelf.serial, {.wished = true});
  return true;
}

void KeywordIndex::Load(sql::Connection& db, const Shelf& shelf, const std::stop_token& stop) {
  if (const std::lock_guard lock(mutex_); !demand_.Get(shelf.serial).wished) return;
  Follow(db, shelf);
  PostingsByTerm all = ReadWords(db, ChunksOf(db, shelf), stop);
  if (!db.status().ok() || stop.stop_requested()) return;
  // Should the room run out, the terms that are slowest to read have been kept.
  std::vector<PostingsByTerm::pointer> commonest;
  for (auto& entry : all) commonest.push_back(&entry);
  std::ranges::sort(commonest, std::greater(), [](auto* entry) { return BytesOf(entry->second); });
  for (auto* entry : commonest) {
    entry->second.Shrink();
    const auto postings = std::make_shared<const Postings>(std::move(entry->second));
    const std::lock_guard lock(mutex_);
    if (terms_.HasRoom(BytesOf(*postings))) Keep(entry->first, {shelf.revision, postings});
  }
  const std::lock_guard lock(mutex_);
  demand_.Put(shelf.serial, {});
}

// A transaction that began before the last write must not put a term off the chain of steps.
void KeywordIndex::Keep(const std::string& key, const Term& term) {
  if (terms_.Get(key).revision < term.revision) terms_.Put(key, term, BytesOf(*term.postings));
}

void KeywordIndex::Follow(sql::Connection& db, const Shelf& shelf) {
  constexpr size_t kBytesPerTerm = 100;
  std::unique_lock lock(mutex_);
  for (int64_t head = 0; (head = heads_.Get(shelf.serial)) < shelf.revision;) {
    lock.unlock();
    std::optional<Changes> changes = head == 0 ? std::nullopt : ChangesSince(db, shelf, head);
    std::shared_ptr<const Step> step;
    size_t bytes = 0;
    if (changes && changes->added.size() <= kMostAdded) {
      step = std::make_shared<const Step>(
          Step{shelf.revision, ReadWords(db, changes->added), std::move(changes->removed)});
      bytes = std::span(step->removed).size_bytes();
      for (const auto& [term, postings] : step->added) bytes += kBytesPerTerm + BytesOf(postings);
    }
    if (!db.status().ok()) return;
    lock.lock();
    // Another search may have gone ahead, and the steps must form one chain.
    if (heads_.Get(shelf.serial) != head) continue;
    if (step != nullptr) steps_.Put({shelf.serial, head}, std::move(step), bytes);
    heads_.Put(shelf.serial, shelf.revision);
    return;
  }
}

std::shared_ptr<const Postings> KeywordIndex::Find(sql::Connection& db, const Shelf& shelf,
                                                   const std::string& term) {
  const std::string key = StoredTerm(shelf, term);
  std::unique_lock lock(mutex_);
  const Term cached = terms_.Get(key);
  if (cached.revision == shelf.revision) return cached.postings;
  const Steps steps = PathFrom(cached, shelf);
  lock.unlock();
  std::shared_ptr<const Postings> postings =
      steps.empty() ? std::make_shared<const Postings>(ReadPostings(db, key))
                    : Patch(cached, key, steps);
  lock.lock();
  if (db.status().ok()) Keep(key, {shelf.revision, postings});
  if (steps.empty()) {
    Demand demand = demand_.Get(shelf.serial);
    demand.read += std::ssize(postings->all());
    demand_.Put(shelf.serial, demand);
  }
  return postings;
}

KeywordIndex::Steps KeywordIndex::PathFrom(const Term& term, const Shelf& shelf) {
  if (term.postings == nullptr) return {};
  // A longer path would take more time than reading the term.
  const size_t longest = 200 + term.postings->all().size();
  Steps steps;
  int64_t at = term.revision;
  while (at < shelf.revision && steps.size() < longest) {
    if (steps.emplace_back(steps_.Get({shelf.serial, at})) == nullptr) return {};
    at = steps.back()->to;
  }
  return at == shelf.revision ? steps : Steps();
}

std::shared_ptr<const Postings> KeywordIndex::Patch(const Term& term, const std::string& key,
                                                    const Steps& steps) {
  const std::span<const Occurrence> old = term.postings->all();
  // New chunks have higher serials than old ones, so these stay in order.
  std::vector<Occurrence> added;
  std::vector<int64_t> removed;
  for (const std::shared_ptr<const Step>& step : steps) {
    for (const int64_t chunk : step->removed) {
      if (std::ranges::binary_search(old, chunk, {}, &Occurrence::chunk) ||
          std::ranges::binary_search(added, chunk, {}, &Occurrence::chunk)) {
        removed.push_back(chunk);
      }
    }
    if (const auto found = step->added.find(key); found != step->added.end()) {
      added.insert(added.end(), found->second.all().begin(), found->second.all().end());
    }
  }
  if (added.empty() && removed.empty()) return term.postings;
  std::ranges::sort(removed);
  auto patched = std::make_shared<Postings>();
  patched->Reserve(old.size() + added.size() - removed.size());
  auto gone = removed.begin();
  for (const auto part : {old, std::span<const Occurrence>(added)}) {
    for (const Occurrence occurrence : part) {
      if (gone != removed.end() && *gone == occurrence.chunk()) {
        ++gone;
      } else {
        patched->Add(occurrence);
      }
    }
  }
  return patched;
}

}  // namespace tenon::retrieval
