#pragma once

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "daemon/tools/program.h"
#include "runtime/base/pending.h"

namespace tenon::tools {

// A child process on a Loop, in a process group of its own, which inherits no descriptor but its
// three pipes. It keeps the rules of a Pending: destroying it early kills the whole group.
class Process : public Operation {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnOutput(std::string_view bytes) = 0;
    // Comes last. OK once the program has exited with status 0 and all its output was delivered.
    // An error says how it ended, and has the end of its standard error.
    virtual void OnExit(absl::Status status) = 0;
  };

  // `listener` must outlive the Process.
  Process(Loop& loop, Program program, Listener& listener);
  ~Process() override;

  // Queues bytes for standard input. What the program never reads is dropped.
  void Write(std::string_view bytes);
  // Closes standard input, after what is queued.
  void CloseInput();

 private:
  class State;

  std::shared_ptr<State> state_;
  Pending starting_;
};

}  // namespace tenon::tools
