#include "daemon/retrieval/graph.h"

#include <hnswlib/hnswlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <thread>

#include "daemon/retrieval/vector_index.h"

namespace tenon::retrieval {

namespace {

// Several independent sums, which the compiler keeps in vector registers. hnswlib's own function
// has one, and spends its time waiting for each addition.
float Dot(const float* a, const float* b, size_t size) {
  constexpr size_t kLanes = 32;
  std::array<float, kLanes> sums{};
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
#pragma GCC unroll 32
    for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  return std::inner_product(a + i, a + size, b + i, std::reduce(sums.begin(), sums.end()));
}

struct CosineSpace : hnswlib::InnerProductSpace {
  using InnerProductSpace::InnerProductSpace;
  hnswlib::DISTFUNC<float> get_dist_func() override {
    return [](const void* a, const void* b, const void* size) {
      return 1 - Dot(static_cast<const float*>(a), static_cast<const float*>(b),
                     *static_cast<const size_t*>(size));
    };
  }
};

}  // namespace

struct Graph::Parts {
  explicit Parts(size_t size) : dimensions(size), space(size) {}

  // Whoever waits for the lock holds the turnstile, so neither searches nor the builder starve.
  template <template <typename> typename Lock>
  Lock<std::shared_mutex> Enter() {
    const std::lock_guard queue(turnstile);
    return Lock<std::shared_mutex>(mutex);
  }

  Hit Compare(const Vector& query, int64_t chunk, const void* vector) const {
    return {chunk, Dot(query.data(), static_cast<const float*>(vector), dimensions)};
  }

  // Null unless the chunk is in the graph.
  const void* Linked(int64_t chunk) const {
    if (graph == nullptr) return nullptr;
    const auto found = graph->label_lookup_.find(chunk);
    if (found == graph->label_lookup_.end() || graph->isMarkedDeleted(found->second))
      return nullptr;
    return graph->getDataByInternalId(found->second);
  }

  void Unlink(int64_t chunk) {
    if (Linked(chunk) == nullptr) return;
    graph->markDelete(chunk);
    --linked;
  }

  void LinkOne() {
    constexpr size_t kLinks = 16;
    constexpr size_t kBuildBreadth = 100;
    if (graph == nullptr) {
      graph = std::make_unique<hnswlib::HierarchicalNSW<float>>(&space, waiting.size(), kLinks,
                                                                kBuildBreadth);
      graph->setEf(kSearchBreadth);
    }
    if (const size_t count = graph->cur_element_count; count == graph->max_elements_) {
      graph->resizeIndex(count + std::max(waiting.size(), count / 4));
    }
    graph->addPoint(waiting.begin()->second.data(), waiting.begin()->first);
    waiting.erase(waiting.begin());
    ++linked;
  }

  void Build(const std::stop_token& stop) {
    constexpr int kPerTurn = 8;
    while (!stop.stop_requested()) {
      const auto lock = Enter<std::unique_lock>();
      try {
        for (int i = 0; i < kPerTurn && !waiting.empty(); ++i) LinkOne();
      } catch (const std::exception&) {
        // Out of memory. `building` stays set, so the rest wait for good, and are still found.
        return;
      }
      building = !waiting.empty();
      if (!building) return;
    }
  }

  const size_t dimensions;
  CosineSpace space;
  std::mutex turnstile;
  std::shared_mutex mutex;
  std::map<int64_t, Vector> waiting;
  std::unique_ptr<hnswlib::HierarchicalNSW<float>> graph;
  // Vectors in the graph that were not removed.
  size_t linked = 0;
  bool building = false;
  std::jthread builder;
};

Graph::Graph(size_t dimensions) : parts_(std::make_unique<Parts>(dimensions)) {}
Graph::~Graph() = default;

size_t Graph::dimensions() const { return parts_->dimensions; }

size_t Graph::size() const {
  const auto lock = parts_->Enter<std::shared_lock>();
  return parts_->waiting.size() + parts_->linked;
}

bool Graph::worn() const {
  const auto lock = parts_->Enter<std::shared_lock>();
  return parts_->graph != nullptr && parts_->linked < parts_->graph->cur_element_count / 2;
}

void Graph::Add(std::vector<std::pair<int64_t, Vector>> vectors) {
  Parts& parts = *parts_;
  const auto lock = parts.Enter<std::unique_lock>();
  for (auto& vector : vectors) parts.waiting.insert(parts.waiting.end(), std::move(vector));
  if (parts.building || parts.waiting.size() + parts.linked <= kFewVectors) return;
  parts.building = true;
  parts.builder = std::jthread([&parts](const std::stop_token& stop) { parts.Build(stop); });
}

void Graph::Remove(std::span<const int64_t> chunks) {
  Parts& parts = *parts_;
  const auto lock = parts.Enter<std::unique_lock>();
  for (const int64_t chunk : chunks) {
    parts.waiting.erase(chunk);
    parts.Unlink(chunk);
  }
}

void Graph::Keep(std::span<const int64_t> chunks) {
  Parts& parts = *parts_;
  const auto lock = parts.Enter<std::unique_lock>();
  const auto gone = [&](const auto& entry) {
    return !std::ranges::binary_search(chunks, static_cast<int64_t>(entry.first));
  };
  std::erase_if(parts.waiting, gone);
  if (parts.graph == nullptr) return;
  for (const auto& entry : parts.graph->label_lookup_) {
    if (gone(entry)) parts.Unlink(static_cast<int64_t>(entry.first));
  }
}

Hits Graph::Approximate(const Vector& query, size_t limit) const {
  Parts& parts = *parts_;
  const auto lock = parts.Enter<std::shared_lock>();
  Best best(limit);
  for (const auto& [chunk, vector] : parts.waiting) {
    best.Add(parts.Compare(query, chunk, vector.data()));
  }
  if (parts.linked == 0) return best.Take();
  for (auto found = parts.graph->searchKnn(query.data(), limit); !found.empty(); found.pop()) {
    best.Add({static_cast<int64_t>(found.top().second), 1 - found.top().first});
  }
  return best.Take();
}

Hits Graph::Exact(const Vector& query, const Allowed& allowed, size_t limit) const {
  Parts& parts = *parts_;
  const auto lock = parts.Enter<std::shared_lock>();
  Best best(limit);
  const auto compare = [&](int64_t chunk) {
    const auto waiting = parts.waiting.find(chunk);
    const void* vector =
        waiting != parts.waiting.end() ? waiting->second.data() : parts.Linked(chunk);
    if (vector != nullptr) best.Add(parts.Compare(query, chunk, vector));
  };
  if (allowed) {
    std::ranges::for_each(*allowed, compare);
    return best.Take();
  }
  for (const auto& entry : parts.waiting) compare(entry.first);
  if (parts.graph != nullptr) {
    for (const auto& entry : parts.graph->label_lookup_) compare(static_cast<int64_t>(entry.first));
  }
  return best.Take();
}

}  // namespace tenon::retrieval
