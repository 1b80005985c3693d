#include "runtime/shape/plan.h"

#include "runtime/base/text.h"
#include "runtime/json/equal.h"

namespace tenon::shape {

bool Field::MeansAbsent(json::Value wire) const {
  return absent.exists() && json::Equal(absent, wire);
}

const Field* Form::FindField(std::string_view name) const {
  const auto found = field_index.find(Absl(name));
  return found == field_index.end() ? nullptr : &fields[found->second];
}

}  // namespace tenon::shape
