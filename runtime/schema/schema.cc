#include "runtime/schema/schema.h"

#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/schema/compiler.h"
#include "runtime/schema/pattern.h"

namespace tenon::schema {

Schema::Schema() = default;
Schema::~Schema() = default;

absl::StatusOr<std::unique_ptr<const Schema>> Schema::Compile(std::string_view text,
                                                              const Options& options,
                                                              std::vector<Problem>* problems) {
  std::unique_ptr<Schema> schema(new Schema);
  std::vector<Problem> found = Compiler(options, *schema).Run(text);
  if (found.empty()) return schema;
  absl::Status status = ToStatus(found);
  if (problems) *problems = std::move(found);
  return status;
}

absl::Status ToStatus(const std::vector<Problem>& problems) {
  constexpr size_t kShown = 3;
  constexpr size_t kLongestPointer = 400;
  std::string text;
  for (size_t i = 0; i < problems.size() && i < kShown; ++i) {
    const auto& [pointer, message] = problems[i];
    absl::StrAppend(&text, i ? "; " : "", Absl(Tail(pointer, kLongestPointer)),
                    pointer.empty() ? "" : ": ", message);
  }
  if (problems.size() > kShown) absl::StrAppend(&text, "; and ", problems.size() - kShown, " more");
  return InvalidArgument(text);
}

}  // namespace tenon::schema
