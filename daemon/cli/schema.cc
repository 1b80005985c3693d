#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "providers/registry/registry.h"
#include "providers/yaml/file.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"

namespace tenon::cli {
namespace {

constexpr size_t kMaxLineBytes = size_t{64} << 20;

// Null after it has listed the schema's faults.
std::shared_ptr<const Shape> OpenSchema(const SchemaArguments& arguments) {
  ShapeOptions options{.assert_formats = !arguments.no_formats};
  if (arguments.portable) options.profile = v1::SCHEMA_PROFILE_PORTABLE;
  if (arguments.lenient) options.profile = v1::SCHEMA_PROFILE_LENIENT;
  config::Report report;
  std::shared_ptr<const Shape> shape = config::LoadSchema(arguments.file, options, report);
  SayFaults(report);
  return shape;
}

// Judges lines of JSON, and gathers a line of output for each.
class LineValidator {
 public:
  explicit LineValidator(const Shape& shape) : shape_(shape) {}

  void Judge(std::string_view line) {
    line = WithoutByteOrderMark(line);
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    const absl::Status parsed = document_.Parse(line);
    const std::vector<schema::Violation> violations =
        parsed.ok() ? shape_.Validate(document_.root())
                    : std::vector<schema::Violation>{
                          {.keyword = "json", .message = std::string(parsed.message())}};
    all_valid_ = all_valid_ && violations.empty();
    json::Writer out(verdicts_);
    out.BeginObject().Key("valid").Bool(violations.empty()).Key("errors").BeginArray();
    for (const schema::Violation& violation : violations) {
      out.BeginObject().Key("pointer").String(violation.pointer);
      out.Key("keyword").String(violation.keyword);
      out.Key("message").String(violation.message).EndObject();
    }
    out.EndArray().EndObject();
    verdicts_ += '\n';
  }

  bool Flush() { return Print(std::exchange(verdicts_, "")); }
  bool all_valid() const { return all_valid_; }

 private:
  const Shape& shape_;
  json::Document document_;
  std::string verdicts_;
  bool all_valid_ = true;
};

}  // namespace

Exit SchemaCheck(const SchemaArguments& arguments) {
  if (!OpenSchema(arguments)) return Exit::kUsage;
  return Print(arguments.file + ": ok\n") ? Exit::kOk : Exit::kFailed;
}

Exit SchemaAdapt(const SchemaArguments& arguments) {
  const absl::StatusOr<Dialect> dialect = DialectOf(arguments.provider);
  if (!dialect.ok()) return Fail(Exit::kUsage, dialect.status());
  const std::shared_ptr<const Shape> shape = OpenSchema(arguments);
  if (!shape) return Exit::kUsage;
  const WireSchema* wire = &shape->For(*dialect);
  if (!wire->obstacle().empty()) {
    Say(arguments.provider +
        " cannot enforce this schema, so only Tenon will: " + wire->obstacle());
    wire = &shape->For(Dialect::kLoose);
  }
  for (const std::string& note : wire->notes()) Say("only Tenon enforces: " + note);
  return Print(wire->json() + "\n") ? Exit::kOk : Exit::kFailed;
}

Exit SchemaValidate(const SchemaArguments& arguments) {
  const std::shared_ptr<const Shape> shape = OpenSchema(arguments);
  if (!shape) return Exit::kUsage;
  LineValidator validator(*shape);
  std::string line;
  std::array<char, 65536> buffer;
  // Verdicts go out after each read, so a program can hold a dialogue with this one.
  while (const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size())) {
    if (count < 0)
      return Fail(Exit::kUsage,
                  "cannot read standard input: " + std::generic_category().message(errno));
    std::string_view rest(buffer.data(), count);
    for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      validator.Judge(line.append(rest, 0, end));
      line.clear();
    }
    line += rest;
    if (!validator.Flush()) return Exit::kFailed;
    if (line.size() > kMaxLineBytes) {
      return Fail(Exit::kUsage,
                  absl::StrCat("a line is longer than the limit of ", kMaxLineBytes >> 20, " MiB"));
    }
  }
  validator.Judge(line);
  return validator.Flush() && validator.all_valid() ? Exit::kOk : Exit::kFailed;
}

}  // namespace tenon::cli
