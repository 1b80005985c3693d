#include "providers/wire/options.h"

#include <utility>

#include "runtime/base/status.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"

namespace tenon::wire {
namespace {

void WriteMerged(json::Value base, json::Value patch, json::Writer& out) {
  if (!patch.is_object()) {
    out.Write(patch.exists() ? patch : base);
    return;
  }
  out.BeginObject();
  for (const auto& [key, value] : base.members()) {
    const json::Value change = patch[key];
    if ((key == "tools" || key == "anthropic_beta" || key == "include") && change.is_array()) {
      out.Key(key).BeginArray();
      for (const json::Value list : {value, change}) {
        for (const json::Value item : list.items()) out.Write(item);
      }
      out.EndArray();
    } else if (!change.is_null()) {
      WriteMerged(value, change, out.Key(key));
    }
  }
  for (const auto& [key, value] : patch.members()) {
    if (!base[key].exists() && !value.is_null()) WriteMerged({}, value, out.Key(key));
  }
  out.EndObject();
}

}  // namespace

absl::Status MergeOptions(std::string_view options_json, std::string& body) {
  if (options_json.empty()) return absl::OkStatus();
  json::Document options;
  if (!options.Parse(options_json).ok() || !options.root().is_object()) {
    return InvalidArgument("the model's options must be a JSON object");
  }
  json::Document request;
  TENON_RETURN_IF_ERROR(request.Parse(body, json::Syntax::kEnvelope));
  body.clear();
  json::Writer out(body);
  WriteMerged(request.root(), options.root(), out);
  return absl::OkStatus();
}

}  // namespace tenon::wire
