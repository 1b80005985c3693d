#pragma once

#include <span>
#include <string>
#include <string_view>

#include "providers/http/client.h"
#include "runtime/contracts/model.h"
#include "runtime/json/value.h"

namespace tenon::wire {

// Reads any provider's error body or error event, and decides what kind of failure it is. An
// error inside a stream has no `status` (zero), and is judged by the one that its type stands for.
// The result is whole, and may quote a secret: Scrub it before it is shown.
ModelFailure ReadFailure(int status, json::Value body);

// The same for an error that is told in words alone.
ModelFailure MakeFailure(int status, std::string_view code, std::string_view message);

// Applies what a response's headers say about trying again.
void ApplyRetryHeaders(const http::Headers& headers, ModelFailure& failure);

// `text` with every secret masked.
std::string Mask(std::string_view text, std::span<const std::string> secrets);

// Masks secrets in a provider's words, then bounds them and makes them one line of UTF-8.
void Scrub(std::span<const std::string> secrets, std::string& text);

}  // namespace tenon::wire
