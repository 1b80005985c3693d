// Most inputs are made of JSON, and a change of single bytes seldom gets past its parser. So half
// of the mutations, and every crossover, move whole values and members.

#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

constexpr std::string_view kOddValues = R"([null,true,false,0,-0,1,2,-1,3.0,1e2,0.1,1e400,
  9007199254740993,18446744073709551617,"","a","#","é倉📦","\ud83d","\udce6","\u0000","{}",[],{},
  [[]],{"a":null},{"$ref":"#"},{"not":{}},{"type":"null"},{"anyOf":[{},{}]}])";

// A value, and where its member starts if it has a key.
struct Span {
  size_t member;
  size_t begin;
  size_t end;
};

// Finds what looks like JSON values. It takes any text.
[[clang::no_sanitize("coverage")]] std::vector<Span> Values(std::string_view text) {
  constexpr size_t kNone = std::string_view::npos;
  std::vector<Span> values;
  std::vector<Span> open;
  size_t key = kNone;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const char c = text[at];
    const size_t member = key == kNone ? at : key;
    end = at + 1;
    if (c == '{' || c == '[') {
      open.push_back({member, at, 0});
    } else if ((c == '}' || c == ']') && !open.empty()) {
      values.push_back({open.back().member, open.back().begin, end});
      open.pop_back();
    } else if (c == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      end = std::min(end + 1, text.size());
      if (text.substr(end).starts_with(':')) {
        key = at;
        continue;
      }
      values.push_back({member, at, end});
    } else if (std::strchr("-0123456789tfn", c) != nullptr) {
      end = std::min(text.find_first_of(",]} \n", end), text.size());
      values.push_back({member, at, end});
    } else {
      continue;
    }
    key = kNone;
  }
  return values;
}

// Removes a value of `text`, replaces it with one of `donor`, or puts one of `donor` before it.
std::string Graft(std::string text, std::string_view donor, std::minstd_rand& random) {
  const std::vector<Span> places = Values(text);
  const std::vector<Span> gifts = Values(donor);
  if (places.empty() || gifts.empty()) return text;
  const Span place = places[random() % places.size()];
  const Span gift = gifts[random() % gifts.size()];
  const bool keyed = place.member != place.begin;
  const auto how = random() % 5;
  if (how == 0) {
    return text.erase(place.member, place.end - place.member + (text[place.end] == ',' ? 1 : 0));
  }
  if (how > 2 || (keyed && gift.member == gift.begin)) {
    return text.replace(place.begin, place.end - place.begin,
                        donor.substr(gift.begin, gift.end - gift.begin));
  }
  const size_t from = keyed ? gift.member : gift.begin;
  return text.insert(place.member, std::string(donor.substr(from, gift.end - from)) + ",");
}

std::string_view View(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t Store(const std::string& text, uint8_t* out, size_t max_size) {
  return text.copy(reinterpret_cast<char*>(out), max_size);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  const std::string_view text = View(data, size);
  return Store(Graft(std::string(text), random() % 2 == 0 ? text : kOddValues, random), data,
               max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other,
                                            size_t other_size, uint8_t* out, size_t max_size,
                                            unsigned seed) {
  std::minstd_rand random(seed);
  return Store(Graft(std::string(View(data, size)), View(other, other_size), random), out,
               max_size);
}
