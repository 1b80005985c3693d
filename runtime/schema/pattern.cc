#include "runtime/schema/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cstdlib>

#include "runtime/base/status.h"
#include "runtime/schema/pattern_syntax.h"

namespace tenon::schema {
namespace {

// PCRE2's match limit starts afresh at each position and does not count plain scanning, so it
// bounds time only on short texts. Any other search runs with a callout that meters it.
constexpr size_t kShortText = 256;
constexpr uint32_t kShortMatchLimit = 1000;
constexpr int64_t kFreeStepsPerByte = 16;
constexpr size_t kMaxStackBytes = size_t{32} << 20;

template <auto Free>
struct Freeing {
  void operator()(auto* object) const { Free(object); }
};
template <typename T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;
using MatchContext = Owned<pcre2_match_context, pcre2_match_context_free>;

struct Scratch {
  Scratch() { pcre2_set_match_limit(quick.get(), kShortMatchLimit); }

  Owned<pcre2_match_data, pcre2_match_data_free> match{pcre2_match_data_create(1, nullptr)};
  MatchContext quick{pcre2_match_context_create(nullptr)};
};

Scratch& ThreadScratch() {
  thread_local Scratch scratch;
  return scratch;
}

struct Meter {
  static int OnCallout(pcre2_callout_block* block, void* data) {
    auto& meter = *static_cast<Meter*>(data);
    const auto position = static_cast<int64_t>(block->current_position);
    meter.steps_left -= 1 + std::abs(position - meter.position);
    meter.position = position;
    return meter.steps_left < 0 ? PCRE2_ERROR_CALLOUT : 0;
  }

  int64_t steps_left = 0;
  int64_t position = 0;
};

PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : &text.front());
}

pcre2_code* CompilePcre(std::string_view text, uint32_t extra_options, int& error) {
  constexpr uint32_t kOptions = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                                PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C;
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
      pcre2_compile_context_create(nullptr));
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  size_t offset = 0;
  return pcre2_compile(Bytes(text), text.size(), kOptions | extra_options, &error, &offset,
                       context.get());
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Pattern>> Pattern::Compile(std::string_view source) {
  TENON_ASSIGN_OR_RETURN(PcrePattern translated, ToPcre(source));
  std::unique_ptr<Pattern> pattern(new Pattern);
  int error = 0;
  pattern->code_ = CompilePcre(translated.text, 0, error);
  if (!pattern->code_) {
    char message[160];
    pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message), sizeof message);
    return InvalidArgument(message);
  }
  pattern->source_ = source;
  pattern->translated_ = std::move(translated.text);
  return pattern;
}

bool Pattern::IsEcma(std::string_view source) {
  const absl::StatusOr<PcrePattern> translated = ToPcre(source);
  if (!translated.ok() || translated->uses_python_syntax) return false;
  int error = 0;
  const Owned<pcre2_code, pcre2_code_free> code(CompilePcre(translated->text, 0, error));
  return code || error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH;
}

Pattern::~Pattern() {
  pcre2_code_free(code_);
  pcre2_code_free(metered_code_);
}

bool Pattern::Search(std::string_view text, int64_t& budget) const {
  if (text.size() > kShortText) return MeteredSearch(text, budget);
  const int result = QuickSearch(text);
  return result >= PCRE2_ERROR_NOMATCH ? result >= 0 : MeteredSearch(text, budget);
}

int Pattern::QuickSearch(std::string_view text) const {
  if (!jit_tried_.load(std::memory_order_acquire)) {
    std::call_once(jit_once_, [this] { has_jit_ = !pcre2_jit_compile(code_, PCRE2_JIT_COMPLETE); });
    jit_tried_.store(true, std::memory_order_release);
  }
  const Scratch& scratch = ThreadScratch();
  return (has_jit_ ? pcre2_jit_match : pcre2_match)(code_, Bytes(text), text.size(), 0,
                                                    PCRE2_NO_UTF_CHECK, scratch.match.get(),
                                                    scratch.quick.get());
}

bool Pattern::MeteredSearch(std::string_view text, int64_t& budget) const {
  std::call_once(metered_once_, [this] {
    int error = 0;
    metered_code_ = CompilePcre(translated_, PCRE2_AUTO_CALLOUT, error);
    if (metered_code_) pcre2_jit_compile(metered_code_, PCRE2_JIT_COMPLETE);
  });
  Meter meter{.steps_left = budget + kFreeStepsPerByte * std::ssize(text)};
  const MatchContext context(pcre2_match_context_create(nullptr));
  pcre2_set_callout(context.get(), Meter::OnCallout, &meter);
  pcre2_set_heap_limit(context.get(), kMaxStackBytes >> 10);
  // Callouts can take a very large pattern past PCRE2's size limit. It then keeps the match limit.
  if (metered_code_) pcre2_set_match_limit(context.get(), UINT32_MAX);
  const auto run = [&] {
    return pcre2_match(metered_code_ ? metered_code_ : code_, Bytes(text), text.size(), 0,
                       PCRE2_NO_UTF_CHECK | (metered_code_ ? 0 : PCRE2_NO_JIT),
                       ThreadScratch().match.get(), context.get());
  };
  int result = run();
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
    const Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack(
        pcre2_jit_stack_create(kMaxStackBytes / 64, kMaxStackBytes, nullptr));
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
    result = run();
  }
  budget = result < PCRE2_ERROR_NOMATCH ? -1 : std::min(budget, meter.steps_left);
  return result >= 0;
}

}  // namespace tenon::schema
