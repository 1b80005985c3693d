#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "daemon/retrieval/ranking.h"
#include "tests/bench/store/bench.h"
#include "tests/daemon/retrieval/blocking_collection.h"
#include "tests/daemon/retrieval/embeddings_server.h"

namespace tenon::testing {
namespace {

constexpr size_t kQueries = 300;
constexpr size_t kTop = 10;
constexpr size_t kChunksPerDocument = 10;

// Texts of words whose frequencies follow Zipf's law, less the 50 commonest, which stand for stop
// words. Each starts with its seed, which also decides its vector.
std::string Text(size_t seed, size_t words) {
  constexpr double kCommonest = 50;
  constexpr double kRarest = 100'000;
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> exponent(std::log(kCommonest), std::log(kRarest));
  std::string text = absl::StrCat(seed);
  while (words-- > 0) absl::StrAppend(&text, " w", static_cast<int>(std::exp(exponent(random))));
  return text;
}

// Like real embeddings, these have far fewer degrees of freedom than dimensions: 384 dimensions
// mixed from 32, around 200 overlapping topics, with a little noise in each.
class Vectors {
 public:
  Vectors() {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    for (float& weight : mixing_) weight = normal(random);
    for (float& coordinate : topics_) coordinate = normal(random);
  }

  std::vector<float> Of(size_t seed) const {
    std::mt19937 random(seed + 7);
    std::normal_distribution<float> normal;
    const float* topic = &topics_[random() % kTopics * kLatent];
    std::vector<float> vector(kSize);
    for (float& value : vector) value = normal(random);
    for (size_t i = 0; i < kLatent; ++i) {
      const float amount = topic[i] + normal(random);
      for (size_t j = 0; j < kSize; ++j) vector[j] += amount * mixing_[i * kSize + j];
    }
    const float length = std::sqrt(Dot(vector, vector));
    for (float& value : vector) value /= length;
    return vector;
  }

  static float Dot(const std::vector<float>& a, const std::vector<float>& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
  }

 private:
  static constexpr size_t kSize = 384;
  static constexpr size_t kLatent = 32;
  static constexpr size_t kTopics = 200;
  std::vector<float> mixing_ = std::vector<float>(kLatent * kSize);
  std::vector<float> topics_ = std::vector<float>(kTopics * kLatent);
};

size_t SeedOf(std::string_view text) { return std::stoul(std::string(text.substr(0, 12))); }

// Five words, and a seed that no chunk has.
std::string Query(size_t number) { return Text(900'000'000 + number, 5); }

// Chunks of 100 words, which fit the default chunk size one at a time.
std::vector<v1::Document> Documents(size_t first_chunk, size_t end_chunk) {
  std::vector<v1::Document> documents;
  for (size_t chunk = first_chunk; chunk < end_chunk; ++chunk) {
    if ((chunk - first_chunk) % kChunksPerDocument == 0)
      documents.push_back(Doc(absl::StrCat(chunk), ""));
    absl::StrAppend(documents.back().mutable_text(), Text(chunk, 100), "\n\n");
  }
  return documents;
}

double Recall(BlockingCollection& docs, const Vectors& vectors, size_t size) {
  constexpr size_t kSamples = 100;
  std::vector<std::vector<float>> queries;
  for (size_t i = 0; i < kSamples; ++i) queries.push_back(vectors.Of(SeedOf(Query(i))));
  std::vector<retrieval::Best> truth(kSamples, retrieval::Best(kTop));
  for (size_t chunk = 0; chunk < size; ++chunk) {
    const std::vector<float> vector = vectors.Of(chunk);
    for (size_t i = 0; i < kSamples; ++i) {
      truth[i].Add({static_cast<int64_t>(chunk), Vectors::Dot(vector, queries[i])});
    }
  }
  double found = 0;
  for (size_t i = 0; i < kSamples; ++i) {
    const retrieval::Hits nearest = truth[i].Take();
    for (const auto& passage : Must(docs.Search({Query(i), kTop, {}, v1::SEARCH_METHOD_VECTOR}))) {
      found += std::ranges::count(nearest, SeedOf(passage.text()), &retrieval::Hit::chunk);
    }
  }
  return found / (kSamples * kTop);
}

// On SQLite, the first vector search sets a thread to building the graph.
void AwaitGraph(BlockingCollection& docs) {
  const Instant start = Loop::Now();
  Must(docs.Search({Query(0), kTop, {}, v1::SEARCH_METHOD_VECTOR}));
  const double first = MillisecondsSince(start);
  for (double before = 0; CpuMilliseconds() - before > 1;) {
    before = CpuMilliseconds();
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  std::printf("  first vector search %.0f ms; idle after %.0f s\n", first,
              MillisecondsSince(start) / 1000);
}

void Measure(const char* label, BlockingCollection& docs, v1::SearchMethod method, size_t first) {
  const double cpu = CpuMilliseconds();
  const double median = MedianMilliseconds(
      kQueries, [&](size_t i) { Must(docs.Search({Query(first + i), kTop, {}, method})); });
  std::printf("  %-34s%7.2f ms (mean CPU %.2f ms)\n", label, median,
              (CpuMilliseconds() - cpu) / kQueries);
}

}  // namespace

void BenchSearch(const TestDatabase& database, const std::vector<size_t>& sizes, bool vectors) {
  const Vectors model;
  const EmbeddingsServer server([&](std::string_view text) { return model.Of(SeedOf(text)); });
  Loop loop;
  BlockingCollection docs(loop, Must(OpenStore(database.url(), "/")),
                          vectors ? WithEmbeddings(server.base_url()) : v1::Collection());
  size_t stored = 0;
  for (const size_t size : sizes) {
    const Instant start = Loop::Now();
    const uint64_t added = Must(docs.Put(Documents(std::exchange(stored, size), size))).chunks();
    std::printf("%zu chunks, indexed at %.0f a second; median times of %zu new queries:\n", size,
                1000 * static_cast<double>(added) / MillisecondsSince(start), kQueries);
    Measure("keyword, just after a write", docs, v1::SEARCH_METHOD_KEYWORD, 0);
    constexpr size_t kWarmUp = 5000;
    for (size_t i = 0; i < kWarmUp; ++i) {
      Must(docs.Search({Query(10'000 + i), kTop, {}, v1::SEARCH_METHOD_KEYWORD}));
    }
    Measure("keyword, after 5000 other queries", docs, v1::SEARCH_METHOD_KEYWORD, 1000);
    if (!vectors) continue;
    AwaitGraph(docs);
    Measure("vector", docs, v1::SEARCH_METHOD_VECTOR, 2000);
    Measure("hybrid", docs, v1::SEARCH_METHOD_HYBRID, 3000);
    std::printf("  vector recall@10 %.3f\n", Recall(docs, model, size));
  }
}

}  // namespace tenon::testing
