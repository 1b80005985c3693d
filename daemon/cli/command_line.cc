#include "daemon/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <memory>

#include "daemon/cli/console.h"
#include "daemon/cli/signals.h"
#include "runtime/base/text.h"

namespace tenon::cli {
namespace {

// Set, while parsing, to the command that was named.
using Action = std::function<Exit()>;

template <typename Arguments>
struct Command {
  CLI::App& app;
  Arguments& arguments;
};

template <typename Arguments>
Command<Arguments> AddCommand(CLI::App& parent, Action& action, Exit (*perform)(const Arguments&),
                              const char* name, const char* summary, const std::string& examples) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* app = parent.add_subcommand(name, summary)->footer("Examples:\n" + examples);
  app->callback([=, &action] { action = [=] { return perform(*arguments); }; });
  return {*app, *arguments};
}

CLI::Option* AddConfig(CLI::App& app, std::string& config) {
  return app.add_option("-c,--config", config, "The config file")->type_name("FILE");
}

// Returns --connect, and the options that go with it.
std::vector<CLI::Option*> AddConnect(CLI::App& app, ConnectArguments& connect) {
  const auto add = [&app](const char* name, std::string& value, const char* type,
                          const char* help) {
    return app.add_option(name, value, help)->type_name(type)->group("Connection");
  };
  std::vector<CLI::Option*> options = {
      add("--connect", connect.address, "ADDR", "Use the daemon at unix:PATH or HOST:PORT"),
      add("--token-file", connect.token_file, "FILE", "Send the first bearer token of this file"),
      app.add_flag("--tls", connect.tls, "Use TLS; the options below imply it")
          ->group("Connection"),
      add("--ca-file", connect.ca_file, "FILE", "Trust this authority, not the system's"),
      add("--server-name", connect.server_name, "NAME", "The name in the daemon's certificate"),
      add("--cert-file", connect.cert_file, "FILE", "Present this client certificate")};
  CLI::Option* key = add("--key-file", connect.key_file, "FILE", "The client certificate's key");
  options.back()->needs(key->needs(options.back()));
  return options;
}

// For a command that works either in this process or in a daemon.
void AddConfigOrConnect(CLI::App& app, std::string& config, ConnectArguments& connect) {
  CLI::Option* file =
      AddConfig(app, config)->description("Work in this process, with this config file");
  for (CLI::Option* option : AddConnect(app, connect)) option->excludes(file);
  app.parse_complete_callback([&] {
    if (config.empty() && connect.address.empty()) {
      throw CLI::RequiredError("-c FILE or --connect ADDR");
    }
  });
}

void AddCallOptions(CLI::App& app, CallArguments& call) {
  AddConfigOrConnect(app, call.config, call.connect);
  app.add_flag("--events", call.events, "Print every event, as one line of JSON");
  app.add_option("--timeout", call.timeout, "Give up after this long, such as 30s or 5m")
      ->type_name("TIME");
}

void AddServe(CLI::App& parent, Action& action) {
  auto [app, serve] = AddCommand(parent, action, Serve, "serve", "Run the gRPC daemon",
                                 "  tenon serve -c tenon.yaml\n"
                                 "  tenon serve -c tenon.yaml --listen 127.0.0.1:7411");
  AddConfig(app, serve.config)->required();
  app.add_option("--listen", serve.listen,
                 "unix:PATH or HOST:PORT, instead of the config's `listen`")
      ->type_name("ADDR");
  app.add_option("--metrics", serve.metrics, "Serve /metrics, /livez and /readyz over HTTP here")
      ->type_name("HOST:PORT");
}

void AddHealth(CLI::App& parent, Action& action) {
  auto [app, health] = AddCommand(parent, action, Health, "health",
                                  "Ask a daemon whether it takes runs; exit with 0 if it does",
                                  "  tenon health --connect unix:/run/tenon.sock\n"
                                  "  tenon health --connect 127.0.0.1:7411 --live");
  app.add_flag("--live", health.live, "Ask only whether it is up, as it is while it drains");
  app.add_option("--timeout", health.timeout, "Give up after this long; default 5s")
      ->type_name("TIME");
  AddConnect(app, health.connect);
}

void AddRun(CLI::App& parent, Action& action) {
  auto [app, run] = AddCommand(
      parent, action, Run, "run", "Run an agent once, and print its answer",
      "  tenon run -c tenon.yaml support -p 'Why was I charged twice?'\n"
      "  tenon run -c tenon.yaml -p - --attach invoice.pdf --context tenant=acme < question.txt\n"
      "  tenon run --connect unix:/run/tenon.sock support -p Hello --events");
  app.add_option("agent", run.agent, "The agent's id; not needed if there is only one")
      ->type_name("ID");
  app.add_option("-p,--prompt", run.prompt, "What the user says; - reads standard input")
      ->required();
  AddCallOptions(app, run.call);
  app.add_option("--attach", run.attachments, "An image or a PDF to send with the prompt")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--context", run.context, "A value that tools see and the model does not")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--session", run.session, "Continue the stored conversation of this name")
      ->type_name("ID");
  app.add_option("--request-id", run.request_id,
                 "Make the run durable: the same id gives the same run")
      ->type_name("ID");
  app.add_flag("--stream-parts", run.stream_parts,
               "Report each finished field of the answer as an event");
}

void AddResume(CLI::App& parent, Action& action) {
  auto [app, resume] = AddCommand(
      parent, action, Resume, "resume", "Continue a paused run",
      "  tenon resume -c tenon.yaml run_4f2a.1 --approve\n"
      "  tenon resume -c tenon.yaml run_4f2a.1 --call call_4f2a_2 --deny 'Over the limit'\n"
      "  tenon resume --connect unix:/run/tenon.sock run_4f2a.1 --answer '\"blue\"'");
  app.add_option("id", resume.interaction, "The interaction's id")->type_name("ID")->required();
  AddCallOptions(app, resume.call);
  CLI::App& decision = *app.add_option_group("Decision")->require_option(1);
  decision.add_flag("--approve", resume.approve, "Let the calls run");
  decision.add_option("--deny", resume.deny, "Refuse the calls; the model reads why")
      ->type_name("REASON");
  decision.add_option("--answer", resume.answer, "Answer the model's question")->type_name("JSON");
  app.add_option("--call", resume.call_id, "Decide only this call")->type_name("ID");
  app.add_option("--context", resume.context, "The run's tenant, if it has one")
      ->type_name("tenant=NAME")
      ->allow_extra_args(false);
}

void AddIndex(CLI::App& parent, Action& action) {
  auto [app, index] =
      AddCommand(parent, action, Index, "index", "Add text and Markdown files to a collection",
                 "  tenon index -c tenon.yaml handbook docs/ notes.txt --tenant acme\n"
                 "  tenon index -c tenon.yaml handbook --delete docs/old.md");
  AddConfigOrConnect(app, index.config, index.connect);
  app.add_option("collection", index.collection, "A name from the config's `collections`")
      ->type_name("NAME")
      ->required();
  app.add_option("paths", index.paths, "Files and folders")->type_name("PATH")->required();
  app.add_option("--tenant", index.tenant, "Whose documents they are")->type_name("NAME");
  app.add_flag("--delete", index.remove,
               "Delete the documents with these ids: their paths from the config file");
}

void AddCheck(CLI::App& parent, Action& action) {
  auto [app, config] =
      AddCommand(parent, action, Check, "check", "List every error in a config file",
                 "  tenon check -c tenon.yaml");
  AddConfig(app, config)->required();
}

void AddConfigSchema(CLI::App& parent, Action& action) {
  parent.add_subcommand("config-schema", "Print the JSON Schema of config files, for editors")
      ->footer("Examples:\n  tenon config-schema > tenon.schema.json")
      ->callback([&action] { action = ConfigSchema; });
}

void AddSchemaOptions(Command<SchemaArguments> command) {
  auto [app, schema] = command;
  app.add_option("file", schema.file, "The schema, as JSON or YAML")->type_name("FILE")->required();
  app.add_flag("--portable", schema.portable, "Accept only the portable subset of JSON Schema")
      ->excludes(app.add_flag("--lenient", schema.lenient, "Ignore unknown keys in the schema"));
}

void AddSchema(CLI::App& parent, Action& action) {
  const std::string check_example = "  tenon schema check answer.schema.yaml --portable";
  const std::string adapt_example = "  tenon schema adapt answer.schema.yaml --provider anthropic";
  const std::string validate_example = "  tenon schema validate answer.schema.yaml < answers.jsonl";
  CLI::App& app =
      *parent.add_subcommand("schema", "Check, adapt or apply a schema, without a model");
  app.footer("Examples:\n" + check_example + "\n" + adapt_example + "\n" + validate_example);

  AddSchemaOptions(
      AddCommand(app, action, SchemaCheck, "check", "List every error in a schema", check_example));

  const auto adapt = AddCommand(app, action, SchemaAdapt, "adapt",
                                "Print a schema as a provider gets it", adapt_example);
  AddSchemaOptions(adapt);
  adapt.app
      .add_option("--provider", adapt.arguments.provider, "Such as openai, anthropic or gemini")
      ->type_name("KIND")
      ->required();

  const auto validate = AddCommand(app, action, SchemaValidate, "validate",
                                   "Validate each line of standard input", validate_example);
  AddSchemaOptions(validate);
  validate.app.add_flag("--no-formats", validate.arguments.no_formats, "Treat `format` as a note");
}

// Says what is wrong with the arguments of the innermost command that was named.
Exit Misused(const CLI::App& program, std::string problem) {
  const CLI::App* app = &program;
  std::string name = app->get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    name += " " + app->get_name();
  }
  // A stray word is often a misspelling, and so the cause of whatever else is missing.
  if (const std::vector<std::string> strays = app->remaining(); !strays.empty()) {
    std::vector<std::string> known;
    for (const CLI::App* command : app->get_subcommands({})) known.push_back(command->get_name());
    for (const CLI::Option* option : app->get_options()) known.push_back(option->get_name());
    const std::vector<std::string_view> words(known.begin(), known.end());
    problem = "unexpected argument \"" + strays[0] + "\"" + DidYouMean(strays[0], words);
  }
  return Fail(Exit::kUsage, problem + "\nSee `" + name + " --help`.");
}

}  // namespace

Exit Main(int argc, char** argv) {
  SurviveBrokenPipes();
  CLI::App app(
      "Tenon runs an agent's model-and-tool loop, and returns an answer that fits your schema.",
      "tenon");
  app.set_version_flag("--version", "tenon " TENON_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n"
      "  tenon check -c tenon.yaml\n"
      "  tenon run -c tenon.yaml support -p 'Why was I charged twice?'\n"
      "  tenon serve -c tenon.yaml --listen unix:/run/tenon.sock\n\n"
      "Exit status: 0 success, 1 failed run or invalid value, 2 bad usage, config or schema,\n"
      "3 waiting for a person, 4 blocked by a guardrail.");
  Action action;
  for (const auto add :
       {AddServe, AddRun, AddResume, AddIndex, AddHealth, AddCheck, AddConfigSchema, AddSchema})
    add(app, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return static_cast<Exit>(app.exit(request));
  } catch (const CLI::ParseError& error) {
    return Misused(app, error.what());
  }
  if (action) return action();
  Say(app.help());
  return Exit::kUsage;
}

}  // namespace tenon::cli
