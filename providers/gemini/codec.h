#pragma once

#include <memory>
#include <string_view>

#include "providers/wire/protocol.h"

// Google's generateContent API.
//
// A part's data holds the members of Gemini's part that it does not, above all `thoughtSignature`.
namespace tenon::gemini {

wire::Encoded Encode(const wire::Target& target, const ModelRequest& request);
std::unique_ptr<wire::Decoder> MakeDecoder(std::string_view provider);
bool AcceptsModel(std::string_view name);

inline constexpr wire::Protocol kProtocol = {Encode, MakeDecoder, "finishReason", AcceptsModel};

}  // namespace tenon::gemini
