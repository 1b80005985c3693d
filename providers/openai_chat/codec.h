#pragma once

#include <memory>
#include <string_view>

#include "providers/wire/protocol.h"

// OpenAI's Chat Completions API, and the servers that imitate it.
//
// A reasoning part's data is {"field": the name that its text came under} or
// {"reasoning_details": [...]}. A call's data holds the members that its server added to it.
namespace tenon::openai_chat {

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request);
std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider);

inline constexpr wire::Protocol kProtocol = {Encode, MakeDecoder, "[DONE]"};

}  // namespace tenon::openai_chat
