#include "tenon/v1/conversation_service.grpc.pb.h"

#include "daemon/server/front_desk.h"
#include "daemon/server/records.h"
#include "daemon/server/screened_service.h"
#include "daemon/server/services.h"
#include "daemon/state/keeper.h"
#include "tenon/v1/stored.pb.h"

namespace tenon {
namespace {

using Context = FrontDesk::Context;
using Unary = grpc::ServerUnaryReactor;

v1::Conversation Summary(const store::Conversation& conversation) {
  v1::Conversation out;
  out.set_session_id(conversation.key.id);
  out.set_message_count(conversation.message_count);
  *out.mutable_created() = ToProto(conversation.created);
  *out.mutable_updated() = ToProto(conversation.updated);
  return out;
}

absl::Status Fill(const store::Transcript& transcript, v1::GetConversationResponse& response) {
  *response.mutable_conversation() = Summary(transcript.conversation);
  response.set_summary(transcript.conversation.summary);
  response.set_summarized_messages(transcript.conversation.summary_through);
  response.set_next_page_token(transcript.messages.next_token);
  v1::StoredMessage stored;
  for (const store::Entry& entry : transcript.messages.items) {
    if (!stored.ParseFromString(entry.data)) return absl::DataLossError("a message is damaged");
    *response.add_messages() = std::move(*stored.mutable_message());
  }
  return absl::OkStatus();
}

class ConversationService final
    : public ScreenedService<ConversationService, v1::ConversationService> {
 public:
  explicit ConversationService(const FrontDesk& desk)
      : desk_(desk), store_(desk.engine().keeper().store()) {
    Route("GetConversation", &ConversationService::GetConversation);
    Route("ListConversations", &ConversationService::ListConversations);
    Route("DeleteConversation", &ConversationService::DeleteConversation);
  }

  Unary* GetConversation(Context* context, const v1::GetConversationRequest* request,
                         v1::GetConversationResponse* response) {
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store_.GetConversation(
          errand.loop, {errand.tenant, request->session_id()}, FromProto(request->paging()),
          errand.Reply<store::Transcript>([=](auto& found) { return Fill(found, *response); }));
    });
  }

  Unary* ListConversations(Context* context, const v1::ListConversationsRequest* request,
                           v1::ListConversationsResponse* response) {
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store_.ListConversations(
          errand.loop, errand.tenant, FromProto(request->paging()),
          errand.Reply<store::Page<store::Conversation>>([=](auto& page) {
            for (const auto& item : page.items) *response->add_conversations() = Summary(item);
            response->set_next_page_token(page.next_token);
            return absl::OkStatus();
          }));
    });
  }

  Unary* DeleteConversation(Context* context, const v1::DeleteConversationRequest* request,
                            v1::DeleteConversationResponse*) {
    return desk_.Later(context, request->tenant(), [=, this](Errand errand) {
      return store_.DeleteConversation(
          errand.loop, {errand.tenant, request->session_id()}, errand.Reply<bool>([](bool existed) {
            return existed ? absl::OkStatus() : absl::NotFoundError("no such conversation");
          }));
    });
  }

 private:
  const FrontDesk& desk_;
  Store& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeConversationService(const FrontDesk& desk) {
  return std::make_unique<ConversationService>(desk);
}

}  // namespace tenon
