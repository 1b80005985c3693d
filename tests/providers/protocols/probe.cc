// Runs the providers' encoders and decoders for the Python tests beside it, with no network. Reads
// one JSON job from standard input and prints one JSON result; probe.py describes both.

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "providers/registry/kinds.h"
#include "providers/registry/locate.h"
#include "providers/registry/model_table.h"
#include "providers/registry/registry.h"
#include "providers/wire/failure.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/writer.h"

namespace tenon {
namespace {

namespace util = google::protobuf::util;

template <typename Message>
Message FromJson(json::Value value) {
  Message message;
  if (value.exists() && !util::JsonStringToMessage(json::ToText(value), &message).ok())
    std::abort();
  return message;
}

std::string ToJson(const google::protobuf::Message& message) {
  util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (!util::MessageToJsonString(message, &text, options).ok()) std::abort();
  return text;
}

const ProviderKind& KindOf(json::Value job) {
  return *std::ranges::find(AllKinds(), job["kind"].string(), &ProviderKind::name);
}

void WriteOutcome(wire::Outcome outcome, json::Writer& out) {
  if (const auto* reply = std::get_if<ModelReply>(&outcome)) {
    constexpr const char* kStops[] = {"end", "truncated", "refusal", "paused", "malformed_call"};
    out.Key("stop").String(kStops[static_cast<int>(reply->stop)]);
    out.Key("raw_stop").String(reply->raw_stop).Key("explanation").String(reply->explanation);
    out.Key("message").Raw(ToJson(reply->message)).Key("usage").Raw(ToJson(reply->usage));
    return;
  }
  constexpr const char* kKinds[] = {"transient", "permanent", "mode_rejected", "overloaded"};
  auto& failure = std::get<ModelFailure>(outcome);
  wire::Scrub({}, failure.message);
  out.Key("failure").String(kKinds[static_cast<int>(failure.kind)]);
  out.Key("error").String(failure.message).Key("code").String(failure.code);
  out.Key("status").Int(failure.http_status).Key("usage").Raw(ToJson(failure.usage));
  if (failure.retry_after) {
    out.Key("retry_after").Double(std::chrono::duration<double>(*failure.retry_after).count());
  }
}

std::string DecodeOnce(json::Value job, std::string_view body,
                       const std::function<size_t()>& next_size) {
  const auto decoder = KindOf(job).protocol->make_decoder("p");
  http::Headers headers;
  for (const auto& [name, value] : job["headers"].members()) {
    headers.emplace_back(name, value.string());
  }
  decoder->Begin(static_cast<int>(job["status"].integer()), headers);

  ModelDelta all;
  bool progressed = false;
  const auto collect = [&] {
    const ModelDelta* delta = decoder->delta();
    if (delta == nullptr) return;
    progressed = true;
    for (const auto field :
         {&ModelDelta::text, &ModelDelta::reasoning, &ModelDelta::first_call_arguments}) {
      if (!IsUtf8(delta->*field)) std::abort();
      all.*field += delta->*field;
    }
    all.first_call_name = delta->first_call_name;
  };
  while (!body.empty() && !decoder->done()) {
    const std::string_view piece = body.substr(0, next_size());
    body.remove_prefix(piece.size());
    decoder->Feed(piece);
    collect();
  }
  const bool early = decoder->done();
  decoder->Close(job["reset"].is_true() ? absl::UnavailableError("reset") : absl::OkStatus());
  collect();

  std::string text;
  json::Writer out(text);
  WriteOutcome(decoder->Take(), out.BeginObject());
  out.Key("before_close").Bool(early).Key("progressed").Bool(progressed);
  out.Key("deltas").BeginObject().Key("text").String(all.text);
  out.Key("reasoning").String(all.reasoning).Key("call_name").String(all.first_call_name);
  out.Key("call_arguments").String(all.first_call_arguments).EndObject().EndObject();
  return text;
}

// Writes each distinct result that one body gives under many splits.
void Decode(json::Value job, json::Value base64, json::Writer& out) {
  constexpr size_t kSmallBody = 2048;
  constexpr size_t kHugeBody = size_t{1} << 20;
  std::string body;
  if (!absl::Base64Unescape(Absl(base64.string()), &body)) std::abort();

  std::set<std::string> results = {DecodeOnce(job, body, [] { return size_t{1} << 16; })};
  if (job["split"].is_true() && body.size() < kHugeBody) {
    for (const size_t size : {1, 2, 3, 7, 64}) {
      results.insert(DecodeOnce(job, body, [size] { return size; }));
    }
    for (uint32_t seed = 1; seed <= 20; ++seed) {
      std::mt19937 random(seed);
      results.insert(DecodeOnce(job, body, [&] { return 1 + random() % (seed * seed * 4); }));
    }
    for (size_t cut = 1; body.size() <= kSmallBody && cut < body.size(); ++cut) {
      size_t size = cut;
      results.insert(DecodeOnce(job, body, [&] { return std::exchange(size, body.size()); }));
    }
  }
  out.BeginArray();
  for (const std::string& result : results) out.Raw(result);
  out.EndArray();
}

absl::StatusOr<http::Request> MakeRequest(json::Value job, const v1::Provider& config) {
  std::vector<v1::Message> messages;
  for (const json::Value each : job["messages"].items()) {
    messages.push_back(FromJson<v1::Message>(each));
  }
  std::vector<ToolSpec> tools;
  for (const json::Value tool : job["tools"].items()) {
    tools.push_back({WireName(tool["name"].string()), tool["description"].string(),
                     tool["schema_json"].string(), tool["strict"].is_true()});
  }
  const auto settings = FromJson<v1::ModelSettings>(job["settings"]);
  ModelRequest request{.instructions = job["instructions"].string(),
                       .tools = tools,
                       .tool_choice = static_cast<ToolChoice>(job["tool_choice"].integer()),
                       .chosen_tool = job["chosen_tool"].string(),
                       .output_schema_json = job["schema_json"].string(),
                       .settings = &settings};
  for (const v1::Message& message : messages) request.messages.push_back(&message);

  TENON_ASSIGN_OR_RETURN(const Located located, Locate(KindOf(job), config, "."));
  wire::Target target{.provider = "p", .model = std::string(job["model"].string())};
  ModelTable(config.kind(), located.at_own_host, config).Describe(target);
  return remote::MakeRequest(located.endpoint, target, request);
}

absl::Status Encode(json::Value job, json::Writer& out) {
  auto config = FromJson<v1::Provider>(job["config"]);
  config.set_kind(std::string(job["kind"].string()));
  TENON_ASSIGN_OR_RETURN(const auto provider, MakeProvider("p", config, "."));
  TENON_ASSIGN_OR_RETURN(const auto model, provider->GetModel(job["model"].string()));
  TENON_ASSIGN_OR_RETURN(const http::Request request, MakeRequest(job, config));

  out.Key("url").String(request.url).Key("body").String(request.body).Key("headers").BeginObject();
  for (const auto& [name, value] : request.headers) out.Key(name).String(value);
  const Abilities& can = model->abilities();
  out.EndObject().Key("abilities").BeginObject().Key("native").Bool(can.native_output);
  out.Key("native_with_tools").Bool(can.native_output_with_tools).Key("tools").Bool(can.tools);
  out.Key("forced").Bool(can.forced_tool).Key("strict").Bool(can.strict_tools).EndObject();
  return absl::OkStatus();
}

}  // namespace
}  // namespace tenon

int main() {
  std::ios::sync_with_stdio(false);
  std::string text;
  std::getline(std::cin, text);
  tenon::json::Document document;
  if (!document.Parse(text).ok()) return 2;
  const tenon::json::Value job = document.root();

  text.clear();
  tenon::json::Writer out(text);
  out.BeginObject();
  if (job["bodies"].exists()) {
    out.Key("results").BeginArray();
    for (const tenon::json::Value body : job["bodies"].items()) tenon::Decode(job, body, out);
    out.EndArray();
  } else if (const absl::Status status = tenon::Encode(job, out); !status.ok()) {
    out.Key("error").String(tenon::Std(status.message()));
  }
  out.EndObject();
  std::cout << text << '\n';
}
