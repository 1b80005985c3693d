#include "runtime/run/output_modes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"

namespace tenon {
namespace {

// What is left of a provider's limits on the strict schemas of one request.
class StrictBudget {
 public:
  explicit StrictBudget(Dialect dialect) : limited_(dialect == Dialect::kAnthropic) {}

  // Counts a schema in, unless it does not fit.
  bool Take(const WireSchema& wire) {
    if (!wire.obstacle().empty()) return false;
    if (!limited_) return true;
    if (schemas_ == 0 || wire.optional_properties() > optional_ ||
        wire.union_properties() > unions_) {
      return false;
    }
    --schemas_;
    optional_ -= wire.optional_properties();
    unions_ -= wire.union_properties();
    return true;
  }

 private:
  const bool limited_;
  // Anthropic publishes 20, 24 and 16, but finds requests "too complex" well below the last two.
  int schemas_ = 20;
  int optional_ = 10;
  int unions_ = 10;
};

bool IsNative(v1::OutputMode mode) {
  return mode == v1::OUTPUT_MODE_NATIVE || mode == v1::OUTPUT_MODE_FINAL_TURN;
}

// A mode that the user named is obeyed despite the table's doubts, unless the schema rules it out.
v1::OutputMode ChooseMode(const ModelChoice& choice, bool has_tools, const Shape& output) {
  if (choice.mode == v1::OUTPUT_MODE_TOOL || choice.mode == v1::OUTPUT_MODE_PROMPTED) {
    return choice.mode;
  }
  const Abilities& can = choice.model->abilities();
  const bool native = (can.native_output || IsNative(choice.mode)) &&
                      StrictBudget(can.dialect).Take(output.For(can.dialect));
  if (native && IsNative(choice.mode)) return choice.mode;
  if (native && (!has_tools || can.native_output_with_tools)) return v1::OUTPUT_MODE_NATIVE;
  if (can.tools && can.forced_tool) return v1::OUTPUT_MODE_TOOL;
  if (native) return v1::OUTPUT_MODE_FINAL_TURN;
  return can.tools ? v1::OUTPUT_MODE_TOOL : v1::OUTPUT_MODE_PROMPTED;
}

void AddInstruction(Setup& setup, const std::string& text) {
  absl::StrAppend(&setup.instructions, setup.instructions.empty() ? "" : "\n\n", text);
}

struct Ingredients {
  std::string_view instructions;
  const ModelChoice& choice;
  const Toolbox& toolbox;
  const Shape* output;
};

Setup MakeSetup(const Ingredients& from, v1::OutputMode mode, bool strict, bool may_force) {
  const Dialect dialect = from.choice.model->abilities().dialect;
  Setup setup{.mode = mode, .instructions = std::string(from.instructions), .may_force = may_force};
  StrictBudget budget(dialect);
  const auto describe = [&](std::string name, std::string_view description, const Shape& shape) {
    const bool fits = strict && budget.Take(shape.For(dialect));
    const WireSchema& wire = shape.For(fits ? dialect : Dialect::kLoose);
    return std::pair(ToolSpec{std::move(name), description, wire.json(), fits}, &wire);
  };

  // The answer draws on the budget first, so that tools lose their strictness before it does.
  ToolSpec answer_tool;
  if (IsNative(mode)) {
    setup.answer = &from.output->For(dialect);
    budget.Take(*setup.answer);
  } else if (mode == v1::OUTPUT_MODE_TOOL) {
    std::tie(answer_tool, setup.answer) = describe(
        AnswerToolName(from.toolbox),
        "Gives your final answer and ends your work. Call it once, on its own.", *from.output);
    AddInstruction(setup, absl::StrCat("Give your final answer by calling the tool ",
                                       answer_tool.name, ", never as plain text."));
  } else if (mode == v1::OUTPUT_MODE_PROMPTED) {
    setup.answer = &from.output->For(Dialect::kPlain);
    AddInstruction(setup, absl::StrCat("Your final answer must be one JSON value, with no other "
                                       "text, that fits this JSON Schema:\n",
                                       setup.answer->json()));
  }

  for (const Toolbox::Tool& tool : from.toolbox.tools()) {
    auto [spec, wire] =
        describe(tool.wire_name, tool.definition->description, *tool.definition->input);
    setup.tools.push_back(std::move(spec));
    setup.arguments.push_back(wire);
  }
  if (mode == v1::OUTPUT_MODE_TOOL) setup.tools.push_back(std::move(answer_tool));

  if (const std::string& wanted = from.choice.settings.tool_choice(); !may_force) {
    if (wanted == "required") {
      AddInstruction(setup, "Begin by calling a tool.");
    } else if (const Toolbox::Tool* tool = from.toolbox.Find(wanted)) {
      AddInstruction(setup, absl::StrCat("Begin by calling the tool ", tool->wire_name, "."));
    }
  }
  return setup;
}

bool AsksMuch(const Setup& setup, const ModelChoice& choice) {
  const std::string& wanted = choice.settings.tool_choice();
  const bool forces = setup.may_force && !wanted.empty() && wanted != "auto" && wanted != "none";
  return forces || std::ranges::any_of(setup.tools, &ToolSpec::strict);
}

}  // namespace

std::string AnswerToolName(const Toolbox& toolbox) {
  std::string name = "final_answer";
  while (toolbox.Find(name) != nullptr) name += '_';
  return name;
}

absl::Status CheckModeWithTools(const ModelChoice& choice) {
  if (choice.mode != v1::OUTPUT_MODE_NATIVE || !choice.model->abilities().schema_stops_tools ||
      choice.settings.tool_choice() == "none") {
    return absl::OkStatus();
  }
  return InvalidArgument(
      "with `output_mode: native`, the model ", choice.model->name(), " of ",
      choice.model->provider(),
      " would never call its tools; leave `output_mode` out or, if the model does call tools "
      "beside a schema, set `native_output_with_tools: true` under the provider's `models`");
}

std::vector<Setup> MakeSetups(std::string_view instructions, const ModelChoice& choice,
                              const Toolbox& toolbox, const Shape* output) {
  const Ingredients from{instructions, choice, toolbox, output};
  const Abilities& can = choice.model->abilities();
  const v1::OutputMode best =
      output ? ChooseMode(choice, !toolbox.tools().empty(), *output) : v1::OUTPUT_MODE_UNSPECIFIED;
  const v1::OutputMode last = output ? v1::OUTPUT_MODE_PROMPTED : v1::OUTPUT_MODE_UNSPECIFIED;

  std::vector<Setup> setups;
  setups.push_back(MakeSetup(from, best, can.strict_tools, can.forced_tool));
  if (IsNative(best) && can.tools && can.forced_tool) {
    setups.push_back(MakeSetup(from, v1::OUTPUT_MODE_TOOL, false, true));
  }
  if (best != last || AsksMuch(setups.front(), choice)) {
    setups.push_back(MakeSetup(from, last, false, false));
  }
  return setups;
}

void Apply(const Setup& setup, const ModelChoice& choice, bool first_turn, bool answering,
           const Toolbox& toolbox, ModelRequest& request) {
  const std::string& wanted = choice.settings.tool_choice();
  const size_t real_tools = setup.arguments.size();
  answering = answering || real_tools == 0 || wanted == "none";
  request.instructions = setup.instructions;
  request.settings = &choice.settings;
  request.tools = setup.tools;

  if (setup.mode == v1::OUTPUT_MODE_TOOL) {
    if (answering) {
      request.chosen_tool = setup.tools.back().name;
      if (!setup.may_force) request.tools = request.tools.last(1);
    }
    if (setup.may_force)
      request.tool_choice = answering ? ToolChoice::kNamed : ToolChoice::kRequired;
  } else if (answering && real_tools > 0) {
    // Where it can, the list stays: caches and reasoning signatures cover it.
    request.tool_choice = ToolChoice::kNone;
  }

  if (setup.mode == v1::OUTPUT_MODE_NATIVE ||
      (setup.mode == v1::OUTPUT_MODE_FINAL_TURN && answering)) {
    request.output_schema_json = setup.answer->json();
    if (answering && !choice.model->abilities().native_output_with_tools) {
      request.tools = {};
      request.tool_choice = ToolChoice::kAuto;
    }
  }

  if (!first_turn || answering || !setup.may_force) return;
  if (wanted == "required") {
    request.tools = request.tools.first(real_tools);
    request.tool_choice = ToolChoice::kRequired;
  } else if (const Toolbox::Tool* tool = wanted == "auto" ? nullptr : toolbox.Find(wanted)) {
    request.tool_choice = ToolChoice::kNamed;
    request.chosen_tool = tool->wire_name;
  }
}

}  // namespace tenon
