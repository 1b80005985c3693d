#include <cmath>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "daemon/retrieval/bm25.h"
#include "daemon/retrieval/catalog.h"
#include "daemon/retrieval/recent.h"
#include "daemon/store/database.h"
#include "tests/daemon/retrieval/blocking_collection.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

using ::testing::ElementsAre;

TEST(Bm25Test, SkippingChunksNeverChangesTheBest) {
  constexpr int64_t kChunks = 9000;
  std::mt19937 random(1);
  std::vector<int64_t> lengths(kChunks);
  retrieval::Corpus corpus{kChunks, 0};
  for (int64_t& length : lengths) corpus.words += length = 5 + random() % 200;
  for (int round = 0; round < 60; ++round) {
    retrieval::Allowed allowed;
    if (round % 3 == 0) allowed.emplace();
    for (int64_t chunk = 0; allowed && chunk < kChunks; chunk += 1 + random() % 9) {
      allowed->push_back(chunk);
    }
    std::vector<retrieval::Postings> postings(random() % 9);
    std::vector<const retrieval::Postings*> terms;
    std::vector<double> scores(kChunks);
    for (retrieval::Postings& term : postings) {
      const uint32_t gap = 1U << random() % 13;
      for (int64_t chunk = random() % gap; chunk < kChunks; chunk += 1 + random() % gap) {
        term.Add({chunk, random() % 5 == 0 ? 1 + static_cast<int64_t>(random() % 5) : 1,
                  lengths[chunk]});
      }
      const auto having = static_cast<double>(term.all().size());
      for (const retrieval::Occurrence one : term.all()) {
        if (!retrieval::Allows(allowed, one.chunk())) continue;
        const double length = 1.0 * one.chunk_length() * kChunks / corpus.words;
        scores[one.chunk()] += std::log(1 + (kChunks - having + 0.5) / (having + 0.5)) *
                               one.count() * 2.2 / (one.count() + 1.2 * (0.25 + 0.75 * length));
      }
      terms.push_back(&term);
    }
    const size_t limit = 1 + random() % 20;
    std::vector<double> best = scores;
    std::erase(best, 0.0);
    std::ranges::sort(best, std::greater());
    const retrieval::Hits hits = RankByBm25(terms, corpus, allowed, limit);
    ASSERT_EQ(hits.size(), std::min(limit, best.size()));
    for (size_t i = 0; i < hits.size(); ++i) {
      ASSERT_NEAR(hits[i].score, best[i], 1e-4) << round;
      ASSERT_NEAR(hits[i].score, scores[hits[i].chunk], 1e-4) << round;
    }
  }
}

TEST(RecentTest, DropsWhatWasUsedLongestAgo) {
  retrieval::Recent<int, int> cache(25'000);
  for (const int key : {1, 2, 2}) cache.Put(key, key, 10'000);
  EXPECT_EQ(cache.Get(1), 1);
  cache.Put(3, 3, 10'000);
  EXPECT_THAT((std::vector{cache.Get(1), cache.Get(2), cache.Get(3)}), ElementsAre(1, 0, 3));
}

class WordCacheTest : public OnBoth {
 protected:
  static void AwaitChores(sql::Database& database) {
    const auto done = std::make_shared<absl::Notification>();
    database.ReadAtLeisure([done](sql::Connection&, const std::stop_token&) { done->Notify(); });
    done->WaitForNotification();
  }

  // Searches in a transaction of the test's own.
  static std::vector<std::string> Find(retrieval::Catalog& catalog, sql::Connection& db,
                                       const std::string& text, const MetadataFilter& filter = {}) {
    std::vector<std::string> found;
    for (const v1::Passage& passage : Must(catalog.Search(
             db, {"docs", ""}, {text, 20, filter, v1::SEARCH_METHOD_KEYWORD}, "", {}))) {
      found.push_back(absl::StrCat(passage.document_id(), " ", passage.score()));
    }
    EXPECT_TRUE(db.status().ok()) << db.status();
    return found;
  }
};
TENON_ON_BOTH(WordCacheTest);

TEST_P(WordCacheTest, AfterAnyWritesItAnswersAsAnEmptyOneWould) {
  const Storage storage = Open();
  BlockingCollection writer(loop_, storage);
  Must(writer.Put({Doc("0", "w0")}));
  const auto db = database_->Connect();
  const auto lagging = database_->Connect();
  lagging->Begin(sql::Access::kRead);
  auto& cached = storage.database->Cache<retrieval::Catalog>();
  std::mt19937 random(1);
  const auto text = [&](size_t words) {
    std::string all;
    while (words-- > 0) absl::StrAppend(&all, " w", random() % (1 + random() % 25));
    return all;
  };
  for (int round = 0; round < 150; ++round) {
    const std::string id = absl::StrCat(random() % 15);
    const MetadataFilter label = {{"side", absl::StrCat(random() % 2)}};
    if (random() % 4 == 0) {
      Must(writer.Delete({id}));
    } else {
      Must(writer.Put({Doc(id, text(random() % 12), label)}));
    }
    if (round % 40 == 39) db->Query("DELETE FROM tenon_changes");
    if (random() % 3 == 0) continue;
    const std::string query = text(3);
    const MetadataFilter filter = random() % 3 == 0 ? label : MetadataFilter();
    for (sql::Connection* reader : {db.get(), lagging.get()}) {
      retrieval::Catalog empty(*storage.database);
      ASSERT_EQ(Find(cached, *reader, query, filter), Find(empty, *reader, query, filter)) << round;
      AwaitChores(*storage.database);
    }
    if (random() % 4 != 0) continue;
    lagging->Query("COMMIT");
    lagging->Begin(sql::Access::kRead);
  }
}

TEST_P(WordCacheTest, AWriteDoesNotMakeItReadOlderChunksAgain) {
  const Storage storage = Open();
  BlockingCollection docs(loop_, storage);
  Must(docs.Put({Doc("kept", "cat"), Doc("gone", "cat")}));
  EXPECT_THAT(Sources(docs.Search({"cat"})), ElementsAre("kept", "gone"));
  AwaitChores(*storage.database);
  // From here on, only the cache knows the words of these two.
  database_->Connect()->Query("DELETE FROM tenon_words");
  Must(docs.Put({Doc("new", "cat cat")}));
  Must(docs.Delete({"gone"}));
  EXPECT_THAT(Sources(docs.Search({"cat"})), ElementsAre("new", "kept"));
}

TEST_P(WordCacheTest, SearchesLeadItToLoadEveryWordAndAReloadedConfigKeepsThem) {
  const Storage storage = Open();
  BlockingCollection docs(loop_, storage);
  Must(docs.Put({Doc("a", "cat dog dogs dogma"), Doc("b", "cat dog bird fish")}));
  EXPECT_THAT(Sources(docs.Search({"cat"})), ElementsAre("a", "b"));
  AwaitChores(*storage.database);
  database_->Connect()->Query("DELETE FROM tenon_words");
  BlockingCollection reloaded(loop_, storage);
  EXPECT_THAT(Sources(reloaded.Search({"dog"})), ElementsAre("a", "b"));
  EXPECT_THAT(Sources(reloaded.Search({"dogma"})), ElementsAre("a"));
  EXPECT_THAT(Sources(reloaded.Search({"fish"})), ElementsAre("b"));
}

}  // namespace
}  // namespace tenon::testing
