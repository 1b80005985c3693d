#pragma once

#include <memory>
#include <string_view>

#include "providers/wire/protocol.h"
#include "runtime/json/writer.h"

// Anthropic's Messages API.
//
// The data of a text or a call holds the members of its block that the part does not. The data of
// any other part is its whole block.
namespace tenon::anthropic {

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request);
std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider);

inline constexpr wire::Protocol kProtocol = {Encode, MakeDecoder, "message_stop"};

// Writes into the open object the members that every route to Claude takes. Returns the beta
// feature that they need, if any.
std::string_view WriteRequestFields(const wire::Target& target, const ModelRequest& request,
                                    json::Writer& out);

}  // namespace tenon::anthropic
