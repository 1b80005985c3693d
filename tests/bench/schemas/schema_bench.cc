// Tenon's half of the comparison with Ajv. For each JSONSchemaBench file named on standard input,
// prints the CPU seconds to compile its schema, and to parse and validate all its instances once.

#include <algorithm>
#include <ctime>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "runtime/json/document.h"
#include "runtime/json/writer.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/validate.h"

namespace tenon {
namespace {

// The best of three rounds of at least 2 ms each.
double Seconds(const auto& work) {
  double best = 1e9;
  for (int round = 0, repeats = 1; round < 3;) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < repeats; ++i) work();
    const double spent = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (spent < 0.002) {
      repeats *= 2;
    } else {
      best = std::min(best, spent / repeats);
      ++round;
    }
  }
  return best;
}

std::string Measure(json::Value file) {
  const std::string text = json::ToText(file["schema"]);
  const auto compile = [&] { return schema::Schema::Compile(text, {schema::Profile::kLenient}); };
  const auto compiled = compile();
  if (!compiled.ok()) return "null";
  std::vector<std::pair<std::string, bool>> instances;
  for (const json::Value test : file["tests"].items()) {
    instances.emplace_back(json::ToText(test["data"]), test["valid"].is_true());
  }
  int agreed = 0;
  const auto validate = [&] {
    agreed = 0;
    for (const auto& [instance, valid] : instances) {
      json::Document document;
      agreed +=
          valid == (document.Parse(instance).ok() && Fits((*compiled)->root(), document.root()));
    }
  };
  std::string line;
  json::Writer out(line);
  out.BeginObject().Key("compile").Double(Seconds([&] { compile().IgnoreError(); }));
  out.Key("validate").Double(instances.empty() ? 0 : Seconds(validate));
  out.Key("agreed").Int(agreed).EndObject();
  return line;
}

}  // namespace
}  // namespace tenon

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    tenon::json::Document file;
    const bool read = file.Parse((std::ostringstream() << std::ifstream(path).rdbuf()).str()).ok();
    std::cout << (read ? tenon::Measure(file.root()) : "null") << "\n";
  }
}
