#pragma once

#include <memory>
#include <string_view>

#include "providers/wire/protocol.h"

// OpenAI's Responses API, with nothing stored at the provider.
//
// Each output item is one part. The data of a text or a call holds the members of its item that
// the part does not. The data of any other part, commentary included, is its whole item.
namespace tenon::openai_responses {

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request);
std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider);

inline constexpr wire::Protocol kProtocol = {Encode, MakeDecoder, "input_tokens"};

}  // namespace tenon::openai_responses
