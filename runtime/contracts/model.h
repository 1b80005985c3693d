#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/pending.h"
#include "runtime/base/time.h"
#include "runtime/shape/dialect.h"
#include "tenon/v1/message.pb.h"
#include "tenon/v1/model.pb.h"

namespace tenon {

// What a model can do, apart from how it is spoken to. proto/tenon/v1/provider.proto describes
// the fields.
struct Abilities {
  // Of the output schema and of strict tools.
  Dialect dialect = Dialect::kOpenAi;
  bool native_output = true;
  bool native_output_with_tools = true;
  bool tools = true;
  bool forced_tool = true;
  bool strict_tools = true;
  // Whether `native_output_with_tools` is known to be false, and not just doubted.
  bool schema_stops_tools = false;
};

// A tool as a provider is told of it.
struct ToolSpec {
  // Already passed through WireName.
  std::string name;
  std::string_view description;
  std::string_view schema_json;
  // Whether the schema is in the model's dialect; otherwise it is in Dialect::kLoose.
  bool strict = false;
};

enum class ToolChoice { kAuto, kNone, kRequired, kNamed };

// One request to a model. It borrows everything that it refers to.
struct ModelRequest {
  std::string_view instructions;
  // Each call has a unique id, arguments that are a JSON object, and a result in the next message.
  // Tool names are real ones, which encoders pass through WireName. Texts may be empty, and user
  // messages may follow each other or tool results.
  std::vector<const v1::Message*> messages;
  std::span<const ToolSpec> tools;
  // Replaces `settings->tool_choice()`.
  ToolChoice tool_choice = ToolChoice::kAuto;
  // The wire name, with ToolChoice::kNamed.
  std::string_view chosen_tool;
  // For the provider's own structured output, in the model's dialect. Empty for none.
  std::string_view output_schema_json;
  const v1::ModelSettings* settings = &v1::ModelSettings::default_instance();
  // Whether someone reads the deltas as they come. If not, they may be batched.
  bool live = false;
  // How many requests the run has made before this one.
  uint32_t sequence = 0;
};

// What one read from the provider added to the reply. Each piece is valid UTF-8, and all may be
// empty: the model is then making progress that has no text.
struct ModelDelta {
  std::string text;
  std::string reasoning;
  // The wire name of the reply's first call, once it is known, and more of its arguments.
  std::string first_call_name;
  std::string first_call_arguments;
};

enum class StopReason {
  // The model finished. Whether it called tools is told by the message alone.
  kEnd,
  // The token limit or the context window cut the reply.
  kTruncated,
  // A refusal, a content filter or a reason that is not known to be good.
  kRefusal,
  // The provider wants the reply sent back unchanged, so that the model can go on.
  kPaused,
  // The provider itself found the model's tool call malformed, and withheld it.
  kMalformedCall,
};

// A reply that reached its end marker.
struct ModelReply {
  // Calls have a wire name, `provider_call_id` and their arguments as written, but no `id` yet.
  // Text that the provider marks as commentary is a reasoning part.
  v1::Message message;
  StopReason stop = StopReason::kEnd;
  // The provider's own word for it.
  std::string raw_stop;
  // The model's explanation with kRefusal; the provider's with kMalformedCall.
  std::string explanation;
  // For one request; `incomplete` if the provider sent none.
  v1::Usage usage;
};

struct ModelFailure {
  enum class Kind {
    // The same request might succeed later.
    kTransient,
    // This provider will not serve it: a bad key, no quota, an unknown model, a bad request.
    kPermanent,
    // The provider rejected a schema, strictness or a tool choice; another output mode may do.
    kModeRejected,
    // The provider's queue in this daemon is full.
    kOverloaded,
  };

  Kind kind = Kind::kTransient;
  // Valid UTF-8, bounded, and free of secrets.
  std::string message;
  std::string code;
  // Whether the message has the provider's words, which may quote the request. Tenon's own do not.
  bool quotes_provider = false;
  int http_status = 0;
  std::optional<Duration> retry_after;
  // What the provider reported before it failed; `incomplete` if a reply had begun.
  v1::Usage usage;
};

// Hears of one request: OnSent, any number of OnDelta, then one of the last two. A failure may
// come first.
class ModelListener {
 public:
  virtual ~ModelListener() = default;
  // The request has left the provider's queue.
  virtual void OnSent() = 0;
  // Not called for comments and pings, so those do not hold off a time-out.
  virtual void OnDelta(const ModelDelta& delta) = 0;
  virtual void OnReply(ModelReply reply) = 0;
  virtual void OnFailure(ModelFailure failure) = 0;
};

// One model of one provider. Safe to share between threads.
class Model {
 public:
  virtual ~Model() = default;

  // The provider's configured name, which also marks its ProviderData.
  virtual const std::string& provider() const = 0;
  virtual const std::string& name() const = 0;
  virtual const Abilities& abilities() const = 0;

  // Makes one request. Retries and time-outs are the caller's. The model and `listener` must
  // outlive the result.
  virtual Pending Call(Loop& loop, const ModelRequest& request, ModelListener& listener) const = 0;
};

// A tool's name in a form that every provider accepts: itself if it is legal, else an alias that
// depends on the name alone.
std::string WireName(std::string_view name);

}  // namespace tenon
