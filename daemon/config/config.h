#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "daemon/config/report.h"
#include "runtime/shape/shape.h"
#include "tenon/v1/config.pb.h"

namespace tenon::config {

struct Loaded {
  v1::Config config;
  // Absolute. Relative paths in `config` start here.
  std::filesystem::path base;
};

// Reads a config file, with the files and programs that its `file:` and `exec:` name, and checks
// its schemas. Faults go to `report`, and the values at fault are left out, so that the rest can
// still be checked. Returns nothing if the file as a whole cannot be read.
std::optional<Loaded> Load(const std::filesystem::path& file, Report& report);

// Reads and compiles a file that holds one schema. Null if `report` got a fault.
std::shared_ptr<const Shape> LoadSchema(const std::filesystem::path& file, ShapeOptions options,
                                        Report& report);

}  // namespace tenon::config
