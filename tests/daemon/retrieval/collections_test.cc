#include <cmath>

#include "tests/daemon/retrieval/blocking_collection.h"
#include "tests/daemon/retrieval/embeddings_server.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

using namespace std::string_literals;
using Code = absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class KeywordTest : public OnBoth {};
TENON_ON_BOTH(KeywordTest);

TEST_P(KeywordTest, ScoresAreBm25OverTheTenantsOwnDocuments) {
  BlockingCollection docs(loop_, Open());
  Must(
      docs.Put({Doc("twice", "refunds refund policy"), Doc("once", "Refunded"), Doc("no", "a b")}));
  Must(docs.For("other").Put({Doc("theirs", "refund")}));
  const auto found = docs.Search({"How is the refunding?"});
  ASSERT_THAT(Sources(found), ElementsAre("once", "twice"));
  const double rarity = std::log(1 + 1.5 / 2.5);
  EXPECT_NEAR((*found)[0].score(), rarity * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 1 / 2)), 1e-5);
  EXPECT_NEAR((*found)[1].score(), rarity * 4.4 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2)), 1e-5);
}

TEST_P(KeywordTest, APassageCarriesItsSource) {
  BlockingCollection docs(loop_, Open());
  Must(docs.Put({Doc("a.md", "---\nurl: /a\n---\n# Billing\n## Refunds\nFive days.")}));
  const v1::Passage passage = Must(docs.Search({"billing"})).at(0);
  EXPECT_EQ(passage.title() + "|" + passage.heading() + "|" + passage.text(),
            "Billing|Billing > Refunds|Five days.");
  EXPECT_EQ(passage.metadata().at("url"), "/a");
}

TEST_P(KeywordTest, QuotesAndOperatorsStayText) {
  BlockingCollection docs(loop_, Open());
  Must(docs.Put({Doc("cat", "cat\0 'food'"s), Doc("dog", "dog"), Doc("category", "category")}));
  for (const std::string& query :
       {"cat NOT dog"s, "cat AND dog"s, "\"cat dog\""s, "\"cat dog"s, "cat -dog"s, "cat* & !dog:*"s,
        "NEAR(cat dog, 0)"s, "words:cat ^dog"s, "cat'; DROP TABLE tenon_words; -- dog"s,
        "cat\0dog\\"s, "cat <-> dog\xff"s, "cat" + std::string(5 << 20, ' ') + "dog"}) {
    EXPECT_THAT(Sources(docs.Search({query})), UnorderedElementsAre("cat", "dog"))
        << query.substr(0, 40);
  }
  for (const char* query : {"", " ", "\"", "*", "()", "%"}) {
    EXPECT_THAT(Sources(docs.Search({query})), IsEmpty()) << query;
  }
}

TEST_P(KeywordTest, OtherLanguagesAreFound) {
  BlockingCollection docs(loop_, Open());
  Must(
      docs.Put({Doc("fr", "Le Café"), Doc("ru", "ВОЗВРАТ денег"), Doc("ja", "iPhoneの返金について"),
                Doc("hi", "धनवापसी नीति"), Doc("stop", "to be or to be")}));
  for (const auto& [query, id] : std::map<std::string, std::string>{{"cafe", "fr"},
                                                                    {"cafe\u0301", "fr"},
                                                                    {"возврат", "ru"},
                                                                    {"返金は?", "ja"},
                                                                    {"iphone", "ja"},
                                                                    {"नीति", "hi"},
                                                                    {"to be", "stop"}}) {
    EXPECT_THAT(Sources(docs.Search({query})), ElementsAre(id)) << query;
  }
}

TEST_P(KeywordTest, AnotherProcessesChangesAreSeenAtOnce) {
  BlockingCollection reader(loop_, Open());
  BlockingCollection writer(loop_, Open());
  EXPECT_THAT(Sources(reader.Search({"old"})), IsEmpty());
  Must(writer.Put({Doc("a", "old"), Doc("b", "old"), Doc("empty", "")}));
  EXPECT_THAT(Sources(reader.Search({"old"})), ElementsAre("a", "b"));
  Must(writer.Put({Doc("a", "new")}));
  EXPECT_THAT(Sources(reader.Search({"old"})), ElementsAre("b"));
  EXPECT_EQ(Must(writer.Delete({"b", "absent"})), 1);
  EXPECT_THAT(Sources(reader.Search({"old new"})), ElementsAre("a"));

  const auto page = Must(reader.List({1}));
  EXPECT_EQ(page.items.at(0).id(), "a");
  EXPECT_EQ(page.items.at(0).chunks(), 1);
  EXPECT_EQ(Must(reader.List({1, page.next_token})).items.at(0).id(), "empty");
  EXPECT_THAT(writer.Put({Doc("c", "c"), Doc("", "")}), FailsWith(Code::kInvalidArgument, "no id"));
  EXPECT_EQ(Must(reader.List()).items.size(), 2);
}

TEST_P(KeywordTest, FiltersMatchWholeValuesOfEveryKey) {
  BlockingCollection docs(loop_, Open());
  Must(docs.Put({Doc("1", "x", {{"a", "b"}, {"c", "d"}}), Doc("2", "x", {{"a", "b"}}),
                 Doc("3", "x", {{"a", "B"}, {"ab", ""}}), Doc("4", "x a b")}));
  EXPECT_THAT(Sources(docs.Search({"x", 0, {{"a", "b"}}})), ElementsAre("1", "2"));
  EXPECT_THAT(Sources(docs.Search({"x", 0, {{"a", "b"}, {"c", "d"}}})), ElementsAre("1"));
  EXPECT_THAT(Sources(docs.Search({"x", 0, {{"a", "%"}}})), IsEmpty());
}

TEST_P(KeywordTest, TenantsAreApartUnlessTheCollectionIsShared) {
  const Storage storage = Open();
  BlockingCollection docs(loop_, storage);
  Must(docs.For("a").Put({Doc("1", "secret")}));
  for (const std::string& other : {""s, "A"s, "a\0"s}) {
    EXPECT_THAT(Sources(docs.For(other).Search({"secret"})), IsEmpty());
    EXPECT_THAT(Must(docs.For(other).List()).items, IsEmpty());
    EXPECT_EQ(Must(docs.For(other).Delete({"1"})), 0);
  }
  v1::Collection config;
  config.set_shared(true);
  BlockingCollection shared(loop_, storage, config);
  Must(shared.Put({Doc("2", "public")}));
  EXPECT_THAT(Sources(shared.For("b").Search({"secret public"})), ElementsAre("2"));
  EXPECT_THAT(shared.For("b").Put({}), FailsWith(Code::kPermissionDenied, "shared"));
  EXPECT_THAT(shared.For("b").Delete({"2"}), FailsWith(Code::kPermissionDenied, "shared"));
}

// A text's first number is its angle on a half circle, so the nearest are known.
std::vector<float> Angle(std::string_view text) {
  const float angle = std::strtof(std::string(text).c_str(), nullptr) / 1000;
  return {3 * std::cos(angle), 3 * std::sin(angle), 0};
}

class VectorTest : public OnBoth {
 protected:
  void SetUp() override {
    OnBoth::SetUp();
    TENON_SKIP_WITHOUT(sqlite() || PostgresServer::Get().has_pgvector(), "pgvector");
  }

  BlockingCollection Docs(const std::string& model = "m") {
    return {loop_, Open(), WithEmbeddings(server_.base_url(), model)};
  }

  static std::vector<std::string> Nearest(BlockingCollection docs, const std::string& query,
                                          const MetadataFilter& filter = {}) {
    return Sources(docs.Search({query, 3, filter, v1::SEARCH_METHOD_VECTOR}));
  }

  EmbeddingsServer server_{Angle};
};
TENON_ON_BOTH(VectorTest);

TEST_P(VectorTest, HybridSearchFindsByMeaningAndByWord) {
  BlockingCollection docs = Docs();
  Must(docs.Put({Doc("near", "100"), Doc("both", "200 zebra"), Doc("word", "2000 zebra"),
                 Doc("neither", "900"), Doc("empty", "")}));
  EXPECT_THAT(Sources(docs.Search({"101 zebra", 3})), ElementsAre("both", "word", "near"));
  EXPECT_NEAR(Must(docs.Search({"100", 1, {}, v1::SEARCH_METHOD_VECTOR}))[0].score(), 1, 1e-4);
}

TEST_P(VectorTest, ALargeIndexFollowsFiltersTenantsAndOtherProcesses) {
  BlockingCollection reader = Docs();
  BlockingCollection writer = Docs();
  std::vector<v1::Document> documents;
  std::vector<std::string> most;
  for (int i = 0; i < 1500; ++i) {
    const std::string id = std::to_string(2 * i);
    documents.push_back(Doc(id, id, {{"side", i < 1200 ? "low" : "high"}}));
    if (i >= 100) most.push_back(id);
  }
  Must(writer.Put(documents));
  Must(writer.For("other").Put({Doc("theirs", "100.5")}));
  EXPECT_THAT(Nearest(reader, "100.5"), ElementsAre("100", "102", "98"));
  EXPECT_THAT(Nearest(reader.For("other"), "0"), ElementsAre("theirs"));
  EXPECT_THAT(Nearest(reader, "0", {{"side", "high"}}), ElementsAre("2400", "2402", "2404"));
  EXPECT_THAT(Nearest(reader, "3000", {{"side", "low"}}), ElementsAre("2398", "2396", "2394"));

  Must(writer.Delete({"100"}));
  Must(writer.Put({Doc("102", "900"), Doc("new", "101")}));
  EXPECT_THAT(Nearest(reader, "100.5"), ElementsAre("new", "98", "104"));
  Must(writer.Delete(most));
  EXPECT_THAT(Nearest(reader, "1000"), ElementsAre("102", "198", "196"));
  EXPECT_THAT(Nearest(Docs(), "1000"), ElementsAre("102", "198", "196"));
}

TEST_P(VectorTest, IndexingReportsProgressAndSkipsWhatIsUnchanged) {
  BlockingCollection docs = Docs();
  std::vector<v1::Document> documents;
  for (int i = 0; i < 300; ++i) documents.push_back(Doc(std::to_string(i), "1"));
  std::vector<uint64_t> seen;
  Must(docs.Put(documents,
                [&](const v1::IndexProgress& now) { seen.push_back(now.chunks_done()); }));
  EXPECT_THAT(seen, ElementsAre(0, 32, 64, 96, 128, 160, 192, 224, 256, 256, 288, 300, 300));

  documents[7] = Doc("7", "1", {{"only", "metadata"}});
  const v1::IndexProgress again = Must(docs.Put(documents));
  EXPECT_EQ(again.documents_done(), 300);
  EXPECT_EQ(again.documents_unchanged(), 299);
  EXPECT_EQ(server_.texts_embedded(), 301);
}

TEST_P(VectorTest, VectorsOfAnotherModelAreNeverCompared) {
  const std::vector<v1::Document> documents = {Doc("a", "1")};
  Must(BlockingCollection(loop_, Open()).Put(documents));
  for (const char* model : {"z", "b"}) {
    BlockingCollection docs = Docs(model);
    EXPECT_THAT(docs.Search({"1"}), FailsWith(Code::kFailedPrecondition, "index the documents"));
    Must(docs.Put(documents));
    EXPECT_THAT(Nearest(docs, "1"), ElementsAre("a"));
  }
}

TEST_P(VectorTest, VectorsOfAnySizeAreStored) {
  for (const size_t size : {1536, 3072, 4096}) {
    const EmbeddingsServer wide([size](std::string_view text) {
      std::vector<float> vector = Angle(text);
      vector.resize(size);
      return vector;
    });
    BlockingCollection docs(loop_, Open(), WithEmbeddings(wide.base_url(), std::to_string(size)));
    Must(docs.Put({Doc("far", "900"), Doc("near", "100")}));
    EXPECT_THAT(Nearest(docs, "0"), ElementsAre("near", "far"));
  }
}

TEST_P(VectorTest, ABadAnswerIsAnErrorThatKeepsTheOldDocument) {
  BlockingCollection docs = Docs();
  server_.Script(429, "");
  server_.Script(503, "");
  Must(docs.Put({Doc("a", "1 old")}));
  for (const char* answer :
       {"<html>", R"({"data":[]})", R"({"data":[{"embedding":[0,0,0]}]})",
        R"({"data":[{"embedding":[1,null,0]}]})", R"({"data":[{"embedding":[1e99,0,0]}]})",
        R"({"data":[{"index":-1,"embedding":[1,0,0]}]})"}) {
    server_.Script(200, answer);
    EXPECT_THAT(docs.Put({Doc("a", "2")}), FailsWith(Code::kInternal, "embeddings")) << answer;
  }
  EXPECT_EQ(Must(docs.Search({"1"})).at(0).text(), "1 old");
}

TEST_P(VectorTest, AKeyGoesOnlyWhereItWasAskedFor) {
  setenv("OPENAI_API_KEY", "sk-secret", 1);
  Must(Docs().Put({Doc("a", "1")}));
  EXPECT_THAT(server_.last_request(), Not(HasSubstr("sk-secret")));

  v1::Collection config = WithEmbeddings(server_.base_url() + "/");
  config.mutable_embeddings()->set_api_key_env("OPENAI_API_KEY");
  server_.Script(401, R"({"error":{"message":"bad key sk-secret"}})");
  EXPECT_THAT(BlockingCollection(loop_, Open(), config).Search({"1"}),
              FailsWith(Code::kFailedPrecondition, "HTTP 401: bad key ***"));
  EXPECT_THAT(server_.last_request(), HasSubstr("Bearer sk-secret"));
  unsetenv("OPENAI_API_KEY");
  EXPECT_THAT(BlockingCollection(loop_, Open(), config).Search({"1"}),
              FailsWith(Code::kFailedPrecondition, "set OPENAI_API_KEY"));
}

// test_real_model.py serves the model and runs this.
TEST_P(VectorTest, DISABLED_ARealModelFindsParaphrases) {
  const char* url = std::getenv("TENON_EMBEDDINGS_URL");
  ASSERT_NE(url, nullptr);
  struct Topic {
    const char* text;
    // Shares no word with the text but stop words.
    const char* question;
  };
  const std::vector<Topic> topics = {
      {"Refunds reach your card within five business days.", "When do I get my money back?"},
      {"Parcels leave our warehouse by courier each morning.", "How are orders shipped?"},
      {"Reset a forgotten password from the sign-in page.", "I can't log into my account"},
      {"Dogs and cats are welcome in all rooms.", "Is the hotel pet friendly?"},
      {"Breakfast is served from seven until ten.", "What time can we eat in the mornings?"},
      {"Cars may be left in the underground garage.", "Where do I park my vehicle?"},
      {"Staff get twenty-five days of paid annual holiday.", "employee vacation allowance"},
      {"See a doctor if the fever lasts over three nights.", "my child has a high temperature"}};
  BlockingCollection docs(loop_, Open(), WithEmbeddings(url, "all-MiniLM-L6-v2"));
  std::vector<v1::Document> documents = {Doc("code", "Error E4471 means the tray is open."),
                                         Doc("other", "Error E4417 means the tray is empty.")};
  for (const Topic& topic : topics) documents.push_back(Doc(topic.question, topic.text));
  Must(docs.Put(documents));
  for (const auto& [text, question] : topics) {
    EXPECT_THAT(Nearest(docs, question).front(), question);
    EXPECT_THAT(Sources(docs.Search({question, 2})), ::testing::Contains(question));
    EXPECT_THAT(Sources(docs.Search({question, 5, {}, v1::SEARCH_METHOD_KEYWORD})),
                Not(::testing::Contains(question)));
  }
  EXPECT_THAT(Sources(docs.Search({"\"E4471\" OR", 1})), ElementsAre("code"));
}

}  // namespace
}  // namespace tenon::testing
