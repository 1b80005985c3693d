#pragma once

#include <span>
#include <string>

#include "tenon/v1/retrieval.pb.h"

namespace tenon {

// Passages as a model reads them: a JSON array, so that no document's text can pass for the end of
// another or for the user's words. Metadata is left out, since it holds the values of filters.
std::string PassagesJson(std::span<const v1::Passage> passages);

// Adds the passages that `sources` does not have yet.
void AddSources(std::span<const v1::Passage> passages,
                google::protobuf::RepeatedPtrField<v1::Passage>& sources);

}  // namespace tenon
