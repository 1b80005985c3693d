#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "providers/wire/protocol.h"
#include "tenon/v1/provider.pb.h"

namespace tenon {

// What the models of one provider can do: the built-in rules, then the config's.
class ModelTable {
 public:
  ModelTable(std::string_view kind, bool at_own_host, const v1::Provider& config);

  // Fills in the traits and the token limit for `target.model`.
  void Describe(wire::Target& target) const;

 private:
  struct Rule {
    std::vector<std::string> models;
    wire::Traits has = 0;
    wire::Traits lacks = 0;
    uint32_t max_output_tokens = 0;
  };

  std::vector<Rule> rules_;
};

}  // namespace tenon
