#include "runtime/schema/pattern_syntax.h"

#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "runtime/base/status.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"

namespace tenon::schema {
namespace {

constexpr std::string_view kAnyButLineEnd = R"([^\n\r\x{2028}\x{2029}])";
constexpr std::string_view kSpace =
    R"(\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff})";
constexpr std::string_view kNotSpace =
    R"(\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e})"
    R"(\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff})";

// PCRE2 knows general categories by their short names only.
constexpr std::string_view kCategories =
    " Letter=L Cased_Letter=LC Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc"
    " Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl Other_Number=No"
    " Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd Open_Punctuation=Ps"
    " Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf Other_Punctuation=Po"
    " Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So Separator=Z"
    " Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp Other=C Control=Cc cntrl=Cc"
    " Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn ";

std::string_view ShortPropertyName(std::string_view name) {
  for (const std::string_view prefix : {"General_Category=", "gc="}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  const size_t found = kCategories.find(absl::StrCat(" ", Absl(name), "="));
  if (found == std::string_view::npos) return name;
  const std::string_view rest = kCategories.substr(found + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool StartsWithSet(std::string_view text) {
  return text.size() > 1 && text[0] == '\\' && IsOneOf(text[1], "dDwWsSpP");
}

class Translator {
 public:
  explicit Translator(std::string_view source) : rest_(source) {}

  absl::StatusOr<PcrePattern> Run() && {
    while (!rest_.empty()) {
      if (out_.size() > kLongestTranslation) {
        return InvalidArgument("written out, it is over the limit of 1 MiB");
      }
      if (!LargeRepeat()) TENON_RETURN_IF_ERROR(Atom());
    }
    return PcrePattern{std::move(out_), python_};
  }

 private:
  static constexpr size_t kLongestTranslation = 1 << 20;

  bool Take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }
  char Next() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }
  // With `size`, exactly that many digits.
  std::optional<uint64_t> Number(int base, size_t size = std::string_view::npos) {
    const std::string_view digits = rest_.substr(0, size);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
    const size_t taken = end - digits.begin();
    if (error != std::errc() || (size != std::string_view::npos && taken != size)) return {};
    rest_.remove_prefix(taken);
    return number;
  }

  absl::Status Atom() {
    const char c = Next();
    if (!IsContinuation(c)) atom_ = out_.size();
    if (c == '\\') return Escape(/*in_class=*/false);
    if (c == '[') return Class();
    if (c == '(') return Group();
    if (c == ')' && !groups_.empty()) {
      atom_ = groups_.back();
      groups_.pop_back();
    }
    out_ += c == '.' && !dot_all_ ? kAnyButLineEnd : std::string_view(&c, 1);
    return absl::OkStatus();
  }

  // PCRE2 counts to 65,535. A larger upper bound is spelled in blocks of that size.
  bool LargeRepeat() {
    constexpr uint64_t kBlock = 65535;
    const std::string_view start = rest_;
    const std::optional<uint64_t> min = Take("{") ? Number(10) : std::nullopt;
    const std::optional<uint64_t> max = min && Take(",") ? Number(10) : std::nullopt;
    if (!max || *min > kBlock || *max <= kBlock || !Take("}")) {
      rest_ = start;
      return false;
    }
    Take("?");
    const uint64_t extra = *max - *min;
    if (*max >= json::kMaxTextBytes || extra <= kBlock) {
      const std::string atom = out_.substr(atom_);
      absl::StrAppend(&out_, "{", *min, "}", atom,
                      extra <= kBlock ? absl::StrCat("{0,", extra, "}") : "*");
    } else {
      out_ += absl::StrFormat(
          "{%2$d}(?:(?:%1$s{65535}){0,%3$d}%1$s{0,65534}|(?:%1$s{65535}){%4$d}%1$s{0,%5$d})",
          out_.substr(atom_), *min, extra / kBlock - 1, extra / kBlock, extra % kBlock);
    }
    return true;
  }

  absl::Status Group() {
    groups_.push_back(atom_);
    out_ += '(';
    if (rest_.starts_with('*')) return InvalidArgument("`*` has nothing to repeat");
    if (!Take("?")) return absl::OkStatus();
    out_ += '?';
    if (!rest_.empty() && IsOneOf(rest_[0], ":=!<")) return absl::OkStatus();
    python_ = true;
    if (rest_.starts_with("P<") || rest_.starts_with("P=")) return absl::OkStatus();
    const std::string_view flags = rest_.substr(0, rest_.find_first_not_of("ims"));
    const bool has_s = flags.find('s') != std::string_view::npos;
    const std::string_view after = rest_.substr(flags.size(), 1);
    if (flags.empty() || !(after == ")" || after == ":") ||
        (has_s && (after != ")" || atom_ != 0))) {
      return InvalidArgument("unknown kind of group after `(?`");
    }
    dot_all_ |= has_s;
    return absl::OkStatus();
  }

  absl::Status Class() {
    out_ += Take("^") ? "[^" : "[";
    for (bool after_set = false; !Take("]");) {
      if (rest_.empty()) return InvalidArgument("missing `]`");
      const bool is_set = StartsWithSet(rest_);
      const char c = Next();
      if (c == '\\') {
        TENON_RETURN_IF_ERROR(Escape(/*in_class=*/true));
      } else {
        // PCRE2 would see a POSIX class in `[:`, and a bad range in `\w-.`.
        if (IsOneOf(c, "[:.=") || (c == '-' && (after_set || StartsWithSet(rest_)))) out_ += '\\';
        out_ += c;
      }
      after_set = is_set;
    }
    out_ += ']';
    return absl::OkStatus();
  }

  absl::Status Escape(bool in_class) {
    if (rest_.empty()) return InvalidArgument("it ends in a backslash");
    const char c = Next();
    if (c == 'u' || c == 'x') return CodePoint(c);
    if (c == 'p' || c == 'P') return UnicodeProperty(c);
    if (c == 's' || c == 'S') {
      const std::string_view set = c == 's' ? kSpace : kNotSpace;
      absl::StrAppend(&out_, in_class ? "" : "[", Absl(set), in_class ? "" : "]");
    } else if (c == 'v') {
      out_ += "\\x0b";
    } else if (IsOneOf(c, "AZz") && !in_class) {
      python_ = true;
      out_ += c == 'A' ? "\\A" : "\\z";
    } else if (!absl::ascii_isalpha(c) || IsOneOf(c, "bBdDwWfnrtk") ||
               (c == 'c' && !rest_.empty() && absl::ascii_isalpha(rest_[0]))) {
      out_ += {'\\', c};
    } else {
      return InvalidArgument("unknown escape \\", std::string(1, c));
    }
    return absl::OkStatus();
  }

  absl::Status CodePoint(char kind) {
    const bool braced = Take("{");
    std::optional<uint64_t> code = braced ? Number(16) : Number(16, kind == 'u' ? 4 : 2);
    if (!code || (braced && !Take("}"))) {
      return InvalidArgument("malformed \\", std::string(1, kind), " escape");
    }
    if (const std::string_view start = rest_; *code >> 10 == 0xD800 >> 10 && Take("\\u")) {
      if (const uint64_t low = Number(16, 4).value_or(0); low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((*code & 0x3FF) << 10) + (low & 0x3FF);
      } else {
        rest_ = start;
      }
    }
    absl::StrAppend(&out_, "\\x{", absl::Hex(*code), "}");
    return absl::OkStatus();
  }

  absl::Status UnicodeProperty(char kind) {
    const size_t end = Take("{") ? rest_.find('}') : std::string_view::npos;
    if (end == std::string_view::npos) return InvalidArgument("\\p needs a name in braces");
    absl::StrAppend(&out_, kind == 'p' ? "\\p{" : "\\P{",
                    Absl(ShortPropertyName(rest_.substr(0, end))), "}");
    rest_.remove_prefix(end + 1);
    return absl::OkStatus();
  }

  std::string_view rest_;
  std::string out_;
  // Where in `out_` the last atom and each open group begin.
  size_t atom_ = 0;
  std::vector<size_t> groups_;
  bool python_ = false;
  bool dot_all_ = false;
};

}  // namespace

absl::StatusOr<PcrePattern> ToPcre(std::string_view source) { return Translator(source).Run(); }

}  // namespace tenon::schema
