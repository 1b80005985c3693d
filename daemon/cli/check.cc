#include "absl/strings/str_cat.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/console.h"
#include "daemon/cli/open_config.h"
#include "daemon/config/json_schema.h"

namespace tenon::cli {

Exit Check(const std::string& config) {
  const std::optional<OpenedConfig> opened = OpenDaemonConfig(config, {});
  if (!opened) return Exit::kUsage;
  const int agents = opened->loaded.config.agents_size();
  const std::string verdict =
      absl::StrCat(config, ": ok, ", agents, agents == 1 ? " agent\n" : " agents\n");
  return Print(verdict) ? Exit::kOk : Exit::kFailed;
}

Exit ConfigSchema() { return Print(config::ConfigJsonSchema() + "\n") ? Exit::kOk : Exit::kFailed; }

}  // namespace tenon::cli
