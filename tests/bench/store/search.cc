// Compares search over 10,000 and 100,000 chunks. search.sh runs it.
//
// It times whole transactions on the catalog, passages included. A query's embedding is left out:
// its cost is the same at both sizes, and would flatter the ratio.
#include <cstdio>
#include <ctime>
#include <future>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "daemon/retrieval/catalog.h"
#include "daemon/store/database.h"
#include "daemon/store/open.h"
#include "tests/bench/store/bench.h"
#include "tests/bench/store/corpus.h"

namespace tenon::testing {
namespace {

constexpr size_t kTop = 10;
constexpr size_t kChunksPerDocument = 10;
// Beyond that of any passage.
constexpr size_t kFirstQuestion = 900'000'000;

constexpr auto kKeyword = v1::SEARCH_METHOD_KEYWORD;
constexpr auto kVector = v1::SEARCH_METHOD_VECTOR;
constexpr auto kHybrid = v1::SEARCH_METHOD_HYBRID;

// Questions, none of which is asked twice.
struct Workload {
  const char* label;
  v1::SearchMethod method;
  size_t count = 300;
  // A question has from half to one and a half times as many.
  size_t words = 10;
  // Whether a document is replaced before each.
  bool writes = false;
};

// Milliseconds for one search.
struct Cost {
  double mean_cpu = 0;
  double median_wall = 0;
};

// A collection of a given size, in a database of its own.
class Subject {
 public:
  Subject(const std::string& url, size_t size, size_t dimensions)
      : size_(size),
        embeddings_(dimensions),
        database_(Must(OpenStore(url, "/")).database),
        catalog_(database_->Cache<retrieval::Catalog>()) {}

  // Adds what an earlier run has not.
  void Fill() {
    constexpr size_t kBatch = 250;
    const auto stored = static_cast<size_t>(Number("SELECT chunk_count FROM tenon_shelves"));
    for (size_t first = stored; first < size_; first += kBatch) {
      Put(first, first + kBatch);
      if ((first + kBatch) % 10'000 == 0) {
        std::fprintf(stderr, "indexed %zu of %zu\n", first + kBatch, size_);
      }
    }
    if (database_->backend().dialect() == sql::Dialect::kPostgres) FindServer();
  }

  Cost Measure(const Workload& load) {
    double cpu = 0;
    std::vector<double> walls;
    for (size_t i = 0; i < load.count; ++i) {
      const size_t seed = next_question_++;
      const size_t passage = seed * 7919 % size_;
      const size_t first = passage - passage % kChunksPerDocument;
      if (load.writes) Put(first, first + kChunksPerDocument);
      const SearchQuery query{QuestionText(seed, passage, load.words / 2 + seed % (load.words + 1)),
                              kTop,
                              {},
                              load.method};
      const retrieval::Vector vector = embeddings_.Of(seed);
      cpu -= Cpu();
      const Instant start = Loop::Now();
      Search(query, vector);
      walls.push_back(MillisecondsSince(start));
      cpu += Cpu();
    }
    std::ranges::sort(walls);
    return {cpu / static_cast<double>(load.count), walls[load.count / 2]};
  }

  // Searches until the words have been loaded in the background. Gives the milliseconds.
  double LoadWords() {
    const Instant start = Loop::Now();
    Measure({"", kKeyword, 30});
    std::promise<void> done;
    database_->ReadAtLeisure([&](sql::Connection&, const std::stop_token&) { done.set_value(); });
    done.get_future().wait();
    return MillisecondsSince(start);
  }

  // On SQLite, the first vector search sets a thread to building the graph.
  void AwaitIdle() const {
    for (double before = 0; Cpu() - before > 1;) {
      before = Cpu();
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }

  double Recall() {
    constexpr size_t kSamples = 200;
    std::vector<retrieval::Vector> queries(kSamples);
    for (retrieval::Vector& query : queries) query = embeddings_.Of(next_question_++);
    std::vector<retrieval::Best> truth(kSamples, retrieval::Best(kTop));
    for (size_t chunk = 0; chunk < size_; ++chunk) {
      const retrieval::Vector vector = embeddings_.Of(chunk);
      for (size_t i = 0; i < kSamples; ++i) {
        truth[i].Add({static_cast<int64_t>(chunk), Dot(vector, queries[i])});
      }
    }
    double found = 0;
    for (size_t i = 0; i < kSamples; ++i) {
      const Passages passages = Search({"", kTop, {}, kVector}, queries[i]);
      for (const retrieval::Hit& hit : truth[i].Take()) {
        found += std::ranges::count(passages, PassageText(hit.chunk), &v1::Passage::text);
      }
    }
    return found / (kSamples * kTop);
  }

 private:
  template <typename Work>
  auto Read(Work work) {
    using Value = sql::Database::Result<Work>::value_type;
    return Must(Await<Value>(loop_, [&](auto done) { return database_->Read(loop_, work, done); }));
  }

  int64_t Number(const char* query) {
    return Read([&](sql::Connection& db) { return absl::StatusOr<int64_t>(db.One(query).Int(0)); });
  }

  // One search at a time always has the same server process, for which others may read pages.
  void FindServer() {
    const auto processes = Read([](sql::Connection& db) {
      return absl::StatusOr<std::vector<sql::Row>>(
          db.Query("SELECT pid FROM pg_stat_activity WHERE pid = pg_backend_pid()"
                   " OR backend_type = 'io worker'"));
    });
    for (const sql::Row& process : processes) {
      if (clock_getcpuclockid(static_cast<pid_t>(process.Int(0)), &server_.emplace_back()) != 0) {
        throw std::runtime_error("the PostgreSQL server must run on this machine");
      }
    }
  }

  Passages Search(const SearchQuery& query, const retrieval::Vector& vector) {
    return Read(
        [&](sql::Connection& db) { return catalog_.Search(db, scope_, query, "model", vector); });
  }

  void Put(size_t first_chunk, size_t end_chunk) {
    std::vector<retrieval::Incoming> batch;
    for (size_t chunk = first_chunk; chunk < end_chunk; ++chunk) {
      if (chunk % kChunksPerDocument == 0) {
        batch.emplace_back().document.info.set_id(absl::StrCat(chunk));
      }
      batch.back().document.chunks.push_back({"", PassageText(chunk)});
      batch.back().vectors.push_back(embeddings_.Of(chunk));
    }
    const auto work = [&](sql::Connection& db) {
      catalog_.Put(db, scope_, "model", batch);
      return absl::StatusOr<bool>(true);
    };
    Must(Await<bool>(loop_, [&](auto done) { return database_->Write(loop_, 0, work, done); }));
  }

  double Cpu() const {
    double total = CpuMilliseconds();
    for (const clockid_t process : server_) {
      timespec used{};
      clock_gettime(process, &used);
      total += 1e3 * static_cast<double>(used.tv_sec) + 1e-6 * static_cast<double>(used.tv_nsec);
    }
    return total;
  }

  const size_t size_;
  const Embeddings embeddings_;
  const CollectionScope scope_{"docs", ""};
  Loop loop_;
  const std::shared_ptr<sql::Database> database_;
  retrieval::Catalog& catalog_;
  std::vector<clockid_t> server_;
  size_t next_question_ = kFirstQuestion;
};

void Compare(Subject& small, Subject& large, bool vectors) {
  const auto row = [&](const Workload& load) {
    const Cost a = small.Measure(load);
    const Cost b = large.Measure(load);
    std::printf("%-34s%8.2f%8.2f%6.1fx  %8.2f%8.2f%6.1fx\n", load.label, a.mean_cpu, b.mean_cpu,
                b.mean_cpu / a.mean_cpu, a.median_wall, b.median_wall,
                b.median_wall / a.median_wall);
  };
  std::printf("%-34s%23s  %23s\n", "", "mean CPU, ms", "median wall time, ms");
  std::printf("%-34s%8s%8s%9s%8s%8s\n", "chunks", "10,000", "100,000", "", "10,000", "100,000");
  row({"keyword, searches 1 to 5", kKeyword, 5});
  const double small_load = small.LoadWords();
  const double large_load = large.LoadWords();
  std::printf("%-34s%25s%8.0f%8.0f\n", "keyword, until all words are loaded", "", small_load,
              large_load);
  row({"keyword, the next 100", kKeyword, 100});
  row({"keyword, the next 5000", kKeyword, 5000});
  row({"keyword, prompts of 100 words", kKeyword, 200, 100});
  row({"keyword, each after a write", kKeyword, 100, 10, true});
  if (!vectors) return;
  row({"vector, first search", kVector, 1});
  small.AwaitIdle();
  row({"vector", kVector});
  row({"hybrid", kHybrid});
  row({"hybrid, each after a write", kHybrid, 100, 10, true});
  small.AwaitIdle();
  std::printf("%-34s%8.3f%8.3f\n", "vector recall@10", small.Recall(), large.Recall());
}

}  // namespace
}  // namespace tenon::testing

int main(int argc, char** argv) {
  using namespace std::string_literals;
  size_t dimensions = 0;
  if (argc != 5 || !absl::SimpleAtoi(argv[3], &dimensions) || dimensions == 0 ||
      (argv[4] != "all"s && argv[4] != "keyword"s)) {
    std::fputs("usage: bench_search SMALL_STORE_URL LARGE_STORE_URL DIMENSIONS all|keyword\n",
               stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  tenon::testing::Subject small(argv[1], 10'000, dimensions);
  tenon::testing::Subject large(argv[2], 100'000, dimensions);
  small.Fill();
  large.Fill();
  tenon::testing::Compare(small, large, argv[4] == "all"s);
}
