#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace tenon {

class FrontDesk;

// One for each service of proto/tenon/v1 that Tenon serves. `desk` must outlive them.
std::unique_ptr<grpc::Service> MakeAgentService(const FrontDesk& desk);
std::unique_ptr<grpc::Service> MakeCollectionService(const FrontDesk& desk);
std::unique_ptr<grpc::Service> MakeCompletionService(const FrontDesk& desk);
std::unique_ptr<grpc::Service> MakeConversationService(const FrontDesk& desk);
std::unique_ptr<grpc::Service> MakeSchemaService(const FrontDesk& desk);

}  // namespace tenon
