#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The commands of the `tenon` program. Each is in the file of its name; `resume` is in run.cc, and
// `config-schema` in check.cc.
namespace tenon::cli {

enum class Exit : uint8_t {
  kOk = 0,
  // A failed run, or an invalid value.
  kFailed = 1,
  // Bad usage, config or schema.
  kUsage = 2,
  kInteraction = 3,
  kBlocked = 4,
};

struct ServeArguments {
  std::string config;
  std::string listen;
  std::string metrics;
};
Exit Serve(const ServeArguments& arguments);

// How to reach a daemon. Any of the TLS options turns TLS on.
struct ConnectArguments {
  // Empty for the default socket.
  std::string address;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string server_name;
};

struct HealthArguments {
  ConnectArguments connect;
  std::string timeout = "5s";
  bool live = false;
};
Exit Health(const HealthArguments& arguments);

// Where a run takes place, and how it is shown. Exactly one of `config` and `connect` is set.
struct CallArguments {
  std::string config;
  ConnectArguments connect;
  std::string timeout;
  bool events = false;
};

struct RunArguments {
  CallArguments call;
  std::string agent;
  std::string prompt;
  std::vector<std::string> attachments;
  std::vector<std::string> context;
  std::string session;
  std::string request_id;
  bool stream_parts = false;
};
Exit Run(const RunArguments& arguments);

// Exactly one of `approve`, `deny` and `answer` is set.
struct ResumeArguments {
  CallArguments call;
  std::string interaction;
  std::string call_id;
  std::vector<std::string> context;
  bool approve = false;
  std::optional<std::string> deny;
  std::optional<std::string> answer;
};
Exit Resume(const ResumeArguments& arguments);

// Exactly one of `config` and `connect` is set.
struct IndexArguments {
  std::string config;
  ConnectArguments connect;
  std::string collection;
  std::string tenant;
  // With `remove`, the ids of documents.
  std::vector<std::string> paths;
  bool remove = false;
};
Exit Index(const IndexArguments& arguments);

Exit Check(const std::string& config);
Exit ConfigSchema();

struct SchemaArguments {
  std::string file;
  std::string provider;
  bool portable = false;
  bool lenient = false;
  bool no_formats = false;
};
Exit SchemaCheck(const SchemaArguments& arguments);
Exit SchemaAdapt(const SchemaArguments& arguments);
Exit SchemaValidate(const SchemaArguments& arguments);

}  // namespace tenon::cli
