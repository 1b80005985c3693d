#include "runtime/run/passages.h"

#include <algorithm>

#include "runtime/json/writer.h"

namespace tenon {

std::string PassagesJson(std::span<const v1::Passage> passages) {
  std::string text;
  json::Writer out(text);
  out.BeginArray();
  for (const v1::Passage& passage : passages) {
    out.BeginObject().Key("source").String(passage.document_id());
    if (!passage.title().empty()) out.Key("title").String(passage.title());
    if (!passage.heading().empty()) out.Key("heading").String(passage.heading());
    out.Key("text").String(passage.text()).EndObject();
  }
  out.EndArray();
  return text;
}

void AddSources(std::span<const v1::Passage> passages,
                google::protobuf::RepeatedPtrField<v1::Passage>& sources) {
  for (const v1::Passage& passage : passages) {
    const auto same = [&passage](const v1::Passage& known) {
      return known.document_id() == passage.document_id() && known.text() == passage.text();
    };
    if (std::ranges::none_of(sources, same)) *sources.Add() = passage;
  }
}

}  // namespace tenon
