#include "daemon/server/records.h"

#include <google/protobuf/util/time_util.h>

namespace tenon {

// RunStatus is RunState, with zero left for "unspecified".
static_assert(static_cast<int>(store::RunState::kRunning) + 1 == v1::RUN_STATUS_RUNNING &&
              static_cast<int>(store::RunState::kAbandoned) + 1 == v1::RUN_STATUS_ABANDONED);

store::Paging FromProto(const v1::Paging& paging) { return {paging.size(), paging.token()}; }

std::optional<store::RunState> FromProto(v1::RunStatus status) {
  if (status == v1::RUN_STATUS_UNSPECIFIED) return std::nullopt;
  return static_cast<store::RunState>(status - 1);
}

google::protobuf::Timestamp ToProto(store::Time time) {
  return google::protobuf::util::TimeUtil::NanosecondsToTimestamp(
      std::chrono::nanoseconds(time.time_since_epoch()).count());
}

v1::StoredRun ToProto(const store::Run& run) {
  v1::StoredRun out;
  out.set_run_id(run.key.id);
  out.set_agent_id(run.agent_id);
  out.set_request_id(run.request_id);
  out.set_session_id(run.session_id);
  out.set_status(static_cast<v1::RunStatus>(static_cast<int>(run.state) + 1));
  out.set_interaction_id(run.interaction_id);
  if (!run.outcome.empty()) out.mutable_outcome()->ParseFromString(run.outcome);
  *out.mutable_created() = ToProto(run.created);
  *out.mutable_updated() = ToProto(run.updated);
  return out;
}

v1::PendingInteraction ToProto(const store::Interaction& interaction) {
  v1::PendingInteraction out;
  out.mutable_interaction()->ParseFromString(interaction.data);
  out.set_run_id(interaction.run_id);
  out.set_agent_id(interaction.agent_id);
  out.set_session_id(interaction.session_id);
  *out.mutable_created() = ToProto(interaction.created);
  return out;
}

}  // namespace tenon
