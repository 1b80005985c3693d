#include "daemon/guardrails/guardrail.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "daemon/rpc/channel.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "tenon/v1/guardrail_service.pb.h"

namespace tenon {
namespace {

Verdict::Action ActionOf(v1::GuardrailAction action) {
  switch (action) {
    case v1::GUARDRAIL_ACTION_ALLOW:
      return Verdict::Action::kAllow;
    case v1::GUARDRAIL_ACTION_REWRITE:
      return Verdict::Action::kRewrite;
    case v1::GUARDRAIL_ACTION_REPAIR:
      return Verdict::Action::kRepair;
    default:
      return Verdict::Action::kBlock;
  }
}

class BuiltInRule : public Guardrail {
 public:
  BuiltInRule(const v1::Guardrail& config, const std::string& default_reason)
      : broken_{ActionOf(config.action()),
                config.message().empty() ? default_reason : config.message()} {}

  Pending Ask(Loop& loop, const GuardQuestion& question, Callback<Verdict> done) const override {
    Verdict verdict = broken_;
    if (!Broken(question, verdict.text)) verdict = {};
    return loop.Soon([verdict = std::move(verdict), done = std::move(done)]() mutable {
      done(std::move(verdict));
    });
  }

 private:
  virtual bool Broken(const GuardQuestion& question, std::string& rewritten) const = 0;

  const Verdict broken_;
};

class LengthRule : public BuiltInRule {
 public:
  explicit LengthRule(const v1::Guardrail& config)
      : BuiltInRule(config,
                    absl::StrCat("the text is longer than ", config.max_length(), " characters")),
        limit_(config.max_length()) {}

 private:
  bool Broken(const GuardQuestion& question, std::string& rewritten) const override {
    size_t characters = 0;
    const auto cut = std::ranges::find_if(
        question.text, [&](char c) { return !IsContinuation(c) && ++characters > limit_; });
    if (cut == question.text.end()) return false;
    rewritten.assign(question.text.begin(), cut);
    return true;
  }

  const size_t limit_;
};

class PatternRule : public BuiltInRule {
 public:
  explicit PatternRule(const v1::Guardrail& config)
      : BuiltInRule(config, "the text matches a forbidden pattern"),
        pattern_(config.pattern(), RE2::Quiet),
        replacement_(absl::StrReplaceAll(config.replacement(), {{"\\", "\\\\"}})) {}

  const RE2& pattern() const { return pattern_; }

 private:
  bool Broken(const GuardQuestion& question, std::string& rewritten) const override {
    json::Document document;
    if (question.json && document.Parse(question.text).ok()) {
      json::Writer writer(rewritten);
      return Rewrite(document.root(), writer);
    }
    rewritten = question.text;
    return Replace(rewritten);
  }

  bool Replace(std::string& text) const {
    return RE2::GlobalReplace(&text, pattern_, replacement_) > 0;
  }

  // Matches decoded text, so that an escape cannot hide a word and a replacement cannot break JSON.
  bool Rewrite(json::Value value, json::Writer& out) const {
    bool matched = false;
    if (value.is_array()) {
      out.BeginArray();
      for (const json::Value item : value.items()) matched |= Rewrite(item, out);
      out.EndArray();
    } else if (value.is_object()) {
      out.BeginObject();
      for (const json::Member& member : value.members()) {
        std::string key(member.key);
        matched |= Replace(key);
        matched |= Rewrite(member.value, out.Key(key));
      }
      out.EndObject();
    } else {
      std::string text(value.is_string() ? value.string() : value.digits());
      matched = (value.is_string() || value.is_number()) && Replace(text);
      out.Write(matched ? json::Value::String(text) : value);
    }
    return matched;
  }

  const RE2 pattern_;
  const std::string replacement_;
};

class ServiceGuardrail : public Guardrail {
 public:
  ServiceGuardrail(const v1::Guardrail& config, rpc::Channel channel)
      : name_(GuardrailName(config)),
        stage_(config.stage()),
        timeout_(FromProto(config.timeout(), std::chrono::seconds(10))),
        channel_(std::move(channel)) {}

  Pending Ask(Loop& loop, const GuardQuestion& question, Callback<Verdict> done) const override {
    v1::GuardRequest request;
    request.set_guardrail(name_);
    request.set_stage(stage_);
    request.set_text(std::string(question.text));
    request.set_run_id(std::string(question.run_id));
    *request.mutable_context() = question.context;
    const auto [trace, end] = question.metadata.equal_range("traceparent");
    return channel_.Call(
        loop,
        {"/tenon.v1.GuardrailService/Guard", request.SerializeAsString(), Loop::Now() + timeout_,
         rpc::Headers(trace, end)},
        [done = std::move(done)](const absl::StatusOr<std::string>& answer) mutable {
          done(VerdictOf(answer));
        });
  }

 private:
  // The status's own message is left out: a service's error often quotes its input.
  static Verdict VerdictOf(const absl::StatusOr<std::string>& answer) {
    v1::GuardResponse response;
    if (!answer.ok()) {
      return {Verdict::Action::kBlock,
              absl::StrCat("the guardrail failed with ",
                           absl::StatusCodeToString(answer.status().code()))};
    }
    if (!response.ParseFromString(*answer) ||
        response.action() == v1::GUARDRAIL_ACTION_UNSPECIFIED) {
      return {Verdict::Action::kBlock, "the guardrail failed: its response has no action"};
    }
    return {ActionOf(response.action()), response.reason(), response.text()};
  }

  const std::string name_;
  const v1::GuardrailStage stage_;
  const Duration timeout_;
  const rpc::Channel channel_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Guardrail>> Guardrail::Make(
    const v1::Guardrail& config, const std::filesystem::path& base) {
  if (config.stage() != v1::GUARDRAIL_STAGE_INPUT && config.stage() != v1::GUARDRAIL_STAGE_OUTPUT) {
    return InvalidArgument("a guardrail needs `stage: input` or `stage: output`");
  }
  if (config.action() == v1::GUARDRAIL_ACTION_REPAIR &&
      config.stage() == v1::GUARDRAIL_STAGE_INPUT) {
    return InvalidArgument("only an output guardrail can ask for a repair");
  }
  if (config.has_max_length()) return std::make_shared<LengthRule>(config);
  if (config.has_pattern()) {
    auto rule = std::make_shared<PatternRule>(config);
    if (!rule->pattern().ok()) return InvalidArgument("bad pattern: ", rule->pattern().error());
    return rule;
  }
  if (!config.has_grpc()) return InvalidArgument("a guardrail needs pattern, max_length or grpc");
  rpc::ChannelOptions options{config.grpc(), base, config.has_tls() ? &config.tls() : nullptr};
  TENON_ASSIGN_OR_RETURN(rpc::Channel channel, rpc::Channel::Make(options));
  return std::make_shared<ServiceGuardrail>(config, std::move(channel));
}

std::string GuardrailName(const v1::Guardrail& config) {
  if (!config.name().empty()) return config.name();
  if (config.has_pattern()) return "pattern";
  return config.has_grpc() ? "grpc" : "max_length";
}

}  // namespace tenon
