#include "daemon/engine/errors.h"

#include "runtime/base/text.h"
#include "runtime/base/time.h"

namespace tenon {

v1::ErrorKind KindOf(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
      return v1::ERROR_KIND_INVALID_REQUEST;
    case absl::StatusCode::kNotFound:
      return v1::ERROR_KIND_NOT_FOUND;
    case absl::StatusCode::kUnavailable:
      return v1::ERROR_KIND_UNAVAILABLE;
    case absl::StatusCode::kResourceExhausted:
      return v1::ERROR_KIND_OVERLOADED;
    case absl::StatusCode::kPermissionDenied:
      return v1::ERROR_KIND_FORBIDDEN;
    case absl::StatusCode::kCancelled:
      return v1::ERROR_KIND_CANCELLED;
    case absl::StatusCode::kDeadlineExceeded:
      return v1::ERROR_KIND_DEADLINE;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
      return v1::ERROR_KIND_CONFLICT;
    default:
      return v1::ERROR_KIND_INTERNAL;
  }
}

v1::RunEvent ErrorEvent(const absl::Status& status, const std::string& run_id, uint64_t sequence) {
  v1::RunEvent event;
  event.set_run_id(run_id);
  event.set_sequence(sequence);
  v1::RunError& error = *event.mutable_error();
  error.set_kind(KindOf(status));
  error.set_message(ToUtf8(Std(status.message())));
  error.set_run_id(run_id);
  if (error.kind() == v1::ERROR_KIND_OVERLOADED) {
    *error.mutable_retry_after() = ToProto(std::chrono::seconds(1));
  }
  return event;
}

}  // namespace tenon
