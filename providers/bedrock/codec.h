#pragma once

#include <memory>
#include <string_view>

#include "providers/wire/protocol.h"

// Anthropic's Messages API inside AWS Bedrock's InvokeModelWithResponseStream.
namespace tenon::bedrock {

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request);
std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider);
bool AcceptsModel(std::string_view name);

// The closing words are `{"type":"message_stop` in base64.
inline constexpr wire::Protocol kProtocol = {Encode, MakeDecoder, "eyJ0eXBlIjoibWVzc2FnZV9zdG9w",
                                             AcceptsModel};

}  // namespace tenon::bedrock
