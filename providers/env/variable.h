#pragma once

#include <string>

namespace tenon {

// An environment variable; empty if it is not set. White space at its ends is dropped, as a value
// that came from a file often ends in a line break.
std::string Variable(const std::string& name);

}  // namespace tenon
