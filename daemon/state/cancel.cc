#include "daemon/state/cancel.h"

#include "daemon/state/journal.h"

namespace tenon {
namespace {

struct Cancellation : Operation {
  void OnLoaded(const absl::StatusOr<store::LoadedRun>& loaded) {
    if (!loaded.ok()) return done(loaded.status());
    if (const absl::Status status = allowed(loaded->run); !status.ok()) return done(status);
    if (const absl::StatusOr<SavedRun> saved = SavedRun::From(*loaded); saved.ok()) {
      const v1::Progress& progress = saved->state.progress();
      outcome.set_sequence(progress.sequence() + 1);
      outcome.mutable_error()->set_tools_ran(progress.tools_ran());
      *outcome.mutable_error()->mutable_usage() = progress.usage();
    }
    step = keeper->store().Cancel(*loop, loaded->run.key, outcome.SerializeAsString(),
                                  [this](absl::StatusOr<store::Run> run) {
                                    if (run.ok()) keeper->SignalCancel(run->key);
                                    done(std::move(run));
                                  });
  }

  Loop* loop;
  Keeper* keeper;
  absl::AnyInvocable<absl::Status(const store::Run&)> allowed;
  v1::RunEvent outcome;
  store::Done<store::Run> done;
  Pending step;
};

}  // namespace

Pending CancelStoredRun(Loop& loop, Keeper& keeper, store::Key run,
                        absl::AnyInvocable<absl::Status(const store::Run&)> allowed,
                        v1::RunEvent outcome, store::Done<store::Run> done) {
  auto work = std::make_unique<Cancellation>();
  work->loop = &loop;
  work->keeper = &keeper;
  work->allowed = std::move(allowed);
  work->outcome = std::move(outcome);
  work->done = std::move(done);
  work->step = keeper.store().LoadRun(
      loop, std::move(run), 0, [self = work.get()](const absl::StatusOr<store::LoadedRun>& loaded) {
        self->OnLoaded(loaded);
      });
  return work;
}

}  // namespace tenon
