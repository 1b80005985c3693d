#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "runtime/contracts/model.h"
#include "runtime/json/value.h"
#include "runtime/json/writer.h"

// The pieces of a request that several protocols write the same way.
namespace tenon::wire {

// A tool's result as text for the model: a JSON string without its quotes, other JSON as it is.
std::string ResultText(const v1::ToolResult& result);

bool IsPdf(const v1::Media& media);
std::string Base64(const v1::Media& media);
std::string DataUrl(const v1::Media& media);
// OpenAI demands one for a PDF.
std::string_view Filename(const v1::Media& media);

// Writes a tool's name, description and schema into the open object.
void WriteToolFields(const ToolSpec& tool, std::string_view schema_key, json::Writer& out);

// Writes the name, strictness and text of OpenAI's output schema into the open object.
void WriteOutputSchemaFields(std::string_view schema_json, json::Writer& out);

// Writes the members of `object` into the open object.
void WriteMembersExcept(json::Value object, std::initializer_list<std::string_view> except,
                        json::Writer& out);

// The same as an object of their own; empty if there are none.
std::string MembersExcept(json::Value object, std::initializer_list<std::string_view> except);

// The thinking tokens that a reasoning effort stands for, where a model takes a budget.
uint32_t ThinkingBudget(std::string_view effort);

}  // namespace tenon::wire
