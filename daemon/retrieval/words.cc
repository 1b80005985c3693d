#include "daemon/retrieval/words.h"

#include <openssl/sha.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "runtime/base/text.h"

namespace tenon::retrieval {
namespace {

// Takes a folded word, and the text that it came from.
using Visitor = absl::FunctionRef<void(std::string_view, std::string_view)>;

// FTS5's tokenizer, which is used for every kind of store so that all rank alike.
class Stemmer {
 public:
  Stemmer() {
    fts5_api* api = nullptr;
    sqlite3_stmt* statement = nullptr;
    sqlite3_open(":memory:", &db_);
    sqlite3_prepare_v2(db_, "SELECT fts5(?1)", -1, &statement, nullptr);
    sqlite3_bind_pointer(statement, 1, static_cast<void*>(&api), "fts5_api_ptr", nullptr);
    sqlite3_step(statement);
    sqlite3_finalize(statement);
    // Without marks as letters, Indic words would fall apart at their vowels.
    std::array options = {"unicode61", "remove_diacritics", "2", "categories", "L* N* Co M*"};
    void* context = nullptr;
    if (api == nullptr || api->xFindTokenizer(api, "porter", &context, &methods_) != SQLITE_OK ||
        methods_.xCreate(context, options.data(), options.size(), &tokenizer_) != SQLITE_OK) {
      std::fputs("tenon: the SQLite library was built without FTS5\n", stderr);
      std::abort();
    }
  }

  ~Stemmer() {
    methods_.xDelete(tokenizer_);
    sqlite3_close(db_);
  }

  void Split(std::string_view text, Visitor visit) {
    if (text.empty()) return;
    auto on_word = [&](std::string_view word, int begin, int end) {
      if (!word.empty()) visit(word, text.substr(begin, end - begin));
    };
    methods_.xTokenize(
        tokenizer_, &on_word, FTS5_TOKENIZE_DOCUMENT, text.data(), static_cast<int>(text.size()),
        [](void* handler, int, const char* word, int size, int begin, int end) {
          (*static_cast<decltype(on_word)*>(handler))(std::string_view(word, size), begin, end);
          return SQLITE_OK;
        });
  }

 private:
  sqlite3* db_ = nullptr;
  fts5_tokenizer methods_{};
  Fts5Tokenizer* tokenizer_ = nullptr;
};

// UTF-8 sorts as its code points do. These all have three bytes: Thai and Lao, kana, Han, Hangul.
constexpr size_t kUnspacedBytes = 3;
bool IsUnspaced(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  return within("\u0E01", "\u0EFF") || within("\u3041", "\u30FF") || within("\u3400", "\u9FFF") ||
         within("\uAC00", "\uD7A3");
}

void ForEachWord(std::string_view text, Visitor visit) {
  thread_local Stemmer stemmer;
  // Where the text that is still to be split begins.
  size_t rest = 0;
  for (size_t at = 0; at + kUnspacedBytes <= text.size(); ++at) {
    if (absl::ascii_isascii(text[at])) continue;
    const std::string_view character = text.substr(at, kUnspacedBytes);
    if (at < rest || !IsUnspaced(character)) continue;
    stemmer.Split(text.substr(rest, at - rest), visit);
    visit(character, character);
    if (at == rest && at > 0)
      visit(text.substr(at - kUnspacedBytes, 2 * kUnspacedBytes), character);
    rest = at + kUnspacedBytes;
  }
  stemmer.Split(text.substr(rest), visit);
}

std::string TermFor(std::string_view word) {
  constexpr size_t kLongest = 64;
  if (word.size() > kLongest) return "h" + Digest(word);
  if (std::ranges::all_of(word, absl::ascii_isalnum)) return absl::StrCat("w", Absl(word));
  return "u" + absl::BytesToHexString(Absl(word));
}

bool IsStopWord(std::string_view written) {
  static constexpr std::string_view kWords =
      " a about am an and are as at be been but by can could did do does for from had has have how"
      " i if in into is it its me my of on or our s should so t that the their them then there"
      " these they this to was we were what when where which who why will with would you your ";
  // Capitals make a name of it, as in "IT" or "WHO".
  if (written.size() > 1 && std::ranges::all_of(written, absl::ascii_isupper)) return false;
  return kWords.find(absl::StrCat(" ", absl::AsciiStrToLower(Absl(written)), " ")) !=
         std::string_view::npos;
}

}  // namespace

Terms TermsOf(std::string_view text) {
  Terms terms;
  ForEachWord(text, [&](std::string_view word, std::string_view) {
    ++terms.counts[TermFor(word)];
    ++terms.length;
  });
  return terms;
}

std::vector<std::string> QueryTerms(std::string_view query) {
  std::vector<std::string> terms;
  std::vector<std::string> stop_words;
  ForEachWord(query, [&](std::string_view word, std::string_view written) {
    (IsStopWord(written) ? stop_words : terms).push_back(TermFor(word));
  });
  if (terms.empty()) terms = std::move(stop_words);
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  return terms;
}

std::string MetadataTerm(std::string_view key, std::string_view value) {
  return "m" + Digest(absl::StrCat(key.size(), ":", Absl(key), Absl(value)));
}

std::string Digest(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(hash.data()), hash.size() / 2});
}

}  // namespace tenon::retrieval
