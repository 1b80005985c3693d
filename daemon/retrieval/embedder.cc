#include "daemon/retrieval/embedder.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "providers/env/variable.h"
#include "providers/http/fetch.h"
#include "providers/http/url.h"
#include "providers/io/loop.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"

namespace tenon::retrieval {
namespace {

using Vectors = std::vector<Vector>;

constexpr int kAttempts = 3;
// The most that pgvector stores.
constexpr size_t kMaxDimensions = 16000;

// Empty unless it is a list of numbers that has a direction.
Vector ReadVector(json::Value numbers) {
  Vector vector;
  vector.reserve(numbers.items().size());
  double squares = 0;
  for (const json::Value item : numbers.items()) {
    const std::string_view digits = item.digits();
    double number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return {};
    vector.push_back(static_cast<float>(number));
    squares += double{vector.back()} * vector.back();
  }
  if (!std::isnormal(squares) || vector.size() > kMaxDimensions) return {};
  const double length = std::sqrt(squares);
  for (float& number : vector) number = static_cast<float>(number / length);
  return vector;
}

absl::StatusOr<Vectors> ReadVectors(json::Value root, size_t count) {
  const std::span<const json::Value> data = root["data"].items();
  if (data.size() != count) {
    return absl::InternalError(
        absl::StrCat("gave ", data.size(), " vectors for ", count, " texts"));
  }
  Vectors vectors(count);
  size_t size = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto index = static_cast<size_t>(data[i]["index"].integer(static_cast<int64_t>(i)));
    if (index >= count || !vectors[index].empty()) {
      return absl::InternalError("gave a vector whose index is repeated or out of range");
    }
    vectors[index] = ReadVector(data[i]["embedding"]);
    if (i == 0) size = vectors[index].size();
    if (size == 0 || vectors[index].size() != size) {
      return absl::InternalError("gave a vector that is zero, not numbers, or of another size");
    }
  }
  return vectors;
}

absl::Status Refusal(int status, json::Value root, const std::string& key) {
  const json::Value error = root["error"];
  std::string message(error.is_string() ? error.string() : error["message"].string());
  if (!key.empty()) absl::StrReplaceAll({{key, "***"}}, &message);
  const bool passing = status == 408 || status == 409 || status == 429 || status >= 500;
  return {passing ? absl::StatusCode::kUnavailable : absl::StatusCode::kFailedPrecondition,
          absl::StrCat("answered HTTP ", status, message.empty() ? "" : ": ",
                       Absl(Head(ToUtf8(message), 500)))};
}

}  // namespace

class Embedder::Call final : public Operation {
 public:
  Call(Loop& loop, const Embedder& embedder, std::string body, size_t count,
       store::Done<Vectors> done)
      : loop_(loop),
        embedder_(embedder),
        request_(embedder.request_),
        count_(count),
        done_(std::move(done)) {
    request_.body = std::move(body);
    Send();
  }

 private:
  void Send() {
    const http::FetchLimits limits{FromProto(embedder_.config_.timeout(), std::chrono::seconds(60)),
                                   (count_ + 1) << 20};
    step_ = http::Fetch(loop_, request_, limits, [this](absl::StatusOr<http::Response> response) {
      if (!response.ok()) return Settle(response.status());
      int seconds = 0;
      if (absl::SimpleAtoi(Absl(http::Find(response->headers, "retry-after")), &seconds)) {
        delay_ = std::chrono::seconds(std::clamp(seconds, 0, 30));
      }
      // A batch is megabytes of digits, which would hold up the worker's other runs.
      auto read = [response = *std::move(response), count = count_,
                   key = embedder_.key_]() -> absl::StatusOr<Vectors> {
        json::Document document;
        const absl::Status parsed = document.Parse(response.body, json::Syntax::kEnvelope);
        if (response.status != 200) return Refusal(response.status, document.root(), key);
        if (!parsed.ok()) return absl::InternalError("did not answer with JSON");
        return ReadVectors(document.root(), count);
      };
      if (count_ == 1) return Settle(read());
      step_ = loop_.Offload(std::move(read), [this](auto vectors) { Settle(std::move(vectors)); });
    });
  }

  void Settle(absl::StatusOr<Vectors> vectors) {
    if (absl::IsUnavailable(vectors.status()) && ++failures_ < kAttempts) {
      step_ = loop_.After(delay_, [this] { Send(); });
      delay_ *= 4;
      return;
    }
    if (!vectors.ok()) vectors = Within("the embeddings endpoint", vectors.status());
    std::exchange(done_, nullptr)(std::move(vectors));
  }

  Loop& loop_;
  const Embedder& embedder_;
  http::Request request_;
  const size_t count_;
  store::Done<Vectors> done_;
  int failures_ = 0;
  Duration delay_ = std::chrono::milliseconds(250);
  Pending step_;
};

absl::StatusOr<Embedder> Embedder::Make(const v1::Embeddings& config,
                                        const std::filesystem::path& base) {
  if (config.model().empty()) return InvalidArgument("`model` is required");
  std::string url = config.base_url().empty() ? Variable("OPENAI_BASE_URL") : config.base_url();
  const bool needs_key = url.empty() || !config.api_key_env().empty();
  if (url.empty()) url = "https://api.openai.com/v1";
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    return InvalidArgument("the base URL must start with http:// or https://");
  }
  TENON_ASSIGN_OR_RETURN(const http::Url parts, http::ParseUrl(url));

  Embedder embedder;
  embedder.config_ = config;
  const size_t query = std::min(url.find('?'), url.size());
  absl::string_view root = absl::StripSuffix(absl::string_view(url).substr(0, query), "/");
  embedder.request_.url =
      absl::StrCat(absl::StripSuffix(root, "/embeddings"), "/embeddings", url.substr(query));
  embedder.request_.headers = {{"Content-Type", "application/json"}};
  if (!config.ca_file().empty()) embedder.request_.ca_file = base / config.ca_file();

  // OpenAI's key never goes to an address from the config file unless that asks for it.
  std::string variable = config.api_key_env();
  if (variable.empty() && config.base_url().empty()) variable = "OPENAI_API_KEY";
  embedder.key_ = Variable(variable);
  if (needs_key || !embedder.key_.empty()) TENON_RETURN_IF_ERROR(http::CheckFitForSecrets(parts));
  if (!embedder.key_.empty()) {
    embedder.request_.headers.emplace_back("Authorization", "Bearer " + embedder.key_);
  } else if (needs_key) {
    embedder.usable_ = absl::FailedPreconditionError(
        absl::StrCat("the embeddings endpoint needs a key: set ", variable));
  }
  return embedder;
}

std::string Embedder::identity() const {
  return absl::StrCat(json::Quote(config_.model()), json::Quote(config_.document_prefix()),
                      config_.dimensions());
}

Pending Embedder::Embed(Loop& loop, Purpose purpose, std::span<const std::string> texts,
                        store::Done<Vectors> done) const {
  if (!usable_.ok()) return loop.Soon([this, done = std::move(done)]() mutable { done(usable_); });
  const std::string& prefix =
      purpose == Purpose::kQuery ? config_.query_prefix() : config_.document_prefix();
  std::string body;
  json::Writer writer(body);
  writer.BeginObject().Key("model").String(config_.model()).Key("encoding_format").String("float");
  if (config_.dimensions() != 0) writer.Key("dimensions").Int(config_.dimensions());
  writer.Key("input").BeginArray();
  for (const std::string& text : texts) writer.String(prefix + text);
  writer.EndArray().EndObject();
  return std::make_unique<Call>(loop, *this, std::move(body), texts.size(), std::move(done));
}

}  // namespace tenon::retrieval
