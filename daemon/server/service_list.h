#pragma once

#include <array>

#include "daemon/server/services.h"

namespace tenon {

struct ServiceKind {
  const char* name;
  std::unique_ptr<grpc::Service> (*make)(const FrontDesk& desk);
};

// What the daemon serves, apart from health and reflection.
inline constexpr auto kServices = std::to_array<ServiceKind>({
    {"tenon.v1.AgentService", MakeAgentService},
    {"tenon.v1.CollectionService", MakeCollectionService},
    {"tenon.v1.CompletionService", MakeCompletionService},
    {"tenon.v1.ConversationService", MakeConversationService},
    {"tenon.v1.SchemaService", MakeSchemaService},
});

}  // namespace tenon
