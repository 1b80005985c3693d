#include "daemon/retrieval/retriever.h"

#include <google/protobuf/text_format.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "tenon/v1/retriever_service.grpc.pb.h"
#include "tests/daemon/retrieval/blocking_collection.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

using Code = absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Answers with three passages of team "red", whatever the filter.
class Service final : public v1::RetrieverService::Service {
  grpc::Status Retrieve(grpc::ServerContext* /*context*/, const v1::RetrieveRequest* request,
                        v1::RetrieveResponse* response) override {
    if (request->query() == "fail") return {grpc::StatusCode::ABORTED, "no index"};
    for (const char* id : {"1", "2", "3"}) {
      v1::Passage& passage = *response->add_passages();
      passage.set_document_id(id);
      passage.set_text(request->query() + request->tenant() + request->filters().at("team"));
      (*passage.mutable_metadata())["team"] = "red";
    }
    return grpc::Status::OK;
  }
};

class RetrieverTest : public ::testing::Test {
 protected:
  absl::StatusOr<std::shared_ptr<Retriever>> Make(const std::string& text) {
    v1::Retrieval config;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &config));
    return Retriever::Make(config, docs_.all, folder_.path());
  }

  absl::StatusOr<Passages> Retrieve(const std::string& config, const std::string& query,
                                    const MetadataFilter& context = {{"group", "red"}}) {
    const auto retriever = Must(Make(config));
    return Await<Passages>(loop_, [&](auto done) {
      return retriever->Retrieve(loop_, query, {context.begin(), context.end()}, "t", done);
    });
  }

  const std::string by_team_ = "filters {key: 'team' value: 'group'} ";
  TemporaryFolder folder_;
  Loop loop_;
  BlockingCollection docs_{loop_, Must(OpenStore("sqlite:state.db", folder_.path()))};
};

TEST_F(RetrieverTest, FiltersComeFromTheContextAndNeverGoMissing) {
  Must(docs_.For("t").Put({Doc("red", "plan", {{"team", "red"}}),
                           Doc("blue", "plan", {{"team", "blue"}}), Doc("none", "plan")}));
  const std::string config = by_team_ + "collection: 'docs'";
  EXPECT_THAT(Sources(Retrieve(config, "plan team:blue")), ElementsAre("red"));
  EXPECT_THAT(Retrieve(config, "plan", {}), FailsWith(Code::kInvalidArgument, "no \"group\""));
  EXPECT_THAT(Retrieve(config, "plan", {{"group", ""}}),
              FailsWith(Code::kInvalidArgument, "group"));
  EXPECT_THAT(Sources(Retrieve("collection: 'docs' where {key: 'team' value: 'blue'}", "plan")),
              ElementsAre("blue"));
}

TEST_F(RetrieverTest, StaticDocumentsComeWholeOrAreSearchedWithoutAStore) {
  const std::string documents =
      "documents {id: 'a' text: 'apples' metadata {key: 'team' value: 'red'}}"
      "documents {id: 'b' text: 'bananas'}";
  EXPECT_THAT(Sources(Retrieve(documents, "x")), ElementsAre("a", "b"));
  EXPECT_THAT(Sources(Retrieve(by_team_ + documents, "x")), ElementsAre("a"));
  EXPECT_THAT(Sources(Retrieve(documents + "top_k: 5", "banana")), ElementsAre("b"));
  EXPECT_THAT(Sources(Retrieve(by_team_ + documents + "mode: RETRIEVAL_MODE_TOOL", "banana")),
              IsEmpty());
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(RetrieverTest, TheApplicationsServiceIsAskedAndChecked) {
  Service service;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("unix:" + (folder_.path() / "s").string(),
                                            grpc::InsecureServerCredentials())
                          .RegisterService(&service)
                          .BuildAndStart();
  const std::string config = by_team_ + "grpc: 'unix:s' top_k: 2";
  const auto passages = Retrieve(config, "q");
  ASSERT_THAT(Sources(passages), ElementsAre("1", "2"));
  EXPECT_EQ(passages->front().text(), "qtred");
  EXPECT_THAT(Retrieve(config, "q", {{"group", "blue"}}), FailsWith(Code::kInternal, "ignored"));
  EXPECT_THAT(Retrieve(config, "fail"), FailsWith(Code::kAborted, "at unix:s: no index"));
}

TEST_F(RetrieverTest, ABadEntrySaysWhy) {
  for (const auto& [config, why] : std::map<std::string, std::string>{
           {"", "exactly one"},
           {"collection: 'docs' grpc: 'unix:s'", "exactly one"},
           {"collection: 'dosc'", "no collection \"dosc\""},
           {"collection: 'docs' top_k: 101", "limit is 100"},
           {"collection: 'docs' method: SEARCH_METHOD_VECTOR", "no `embeddings`"},
           {"collection: 'docs' filters {key: 'team'}", "must name a key"}}) {
    EXPECT_THAT(Make(config), FailsWith(Code::kInvalidArgument, why));
  }
}

}  // namespace
}  // namespace tenon::testing
