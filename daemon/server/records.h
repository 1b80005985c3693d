#pragma once

// The store's records as the API shows them.

#include <google/protobuf/timestamp.pb.h>

#include "runtime/contracts/store.h"
#include "tenon/v1/record.pb.h"

namespace tenon {

store::Paging FromProto(const v1::Paging& paging);
std::optional<store::RunState> FromProto(v1::RunStatus status);

google::protobuf::Timestamp ToProto(store::Time time);
v1::StoredRun ToProto(const store::Run& run);
v1::PendingInteraction ToProto(const store::Interaction& interaction);

}  // namespace tenon
