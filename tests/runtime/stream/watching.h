#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "runtime/json/document.h"
#include "runtime/stream/answer_text.h"
#include "runtime/stream/answer_watcher.h"

namespace tenon {

// What a watcher made of a text.
struct Watched {
  // The bytes fed when it was first doomed; npos if it never was.
  size_t doomed_at = std::string::npos;
  // "pointer keyword" and "pointer=json".
  std::vector<std::string> faults;
  std::vector<std::string> parts;
  size_t first_part_at = std::string::npos;

  bool doomed() const { return doomed_at != std::string::npos; }
};

inline Watched Watch(const WireSchema& wire, std::string_view text, size_t piece = 1,
                     bool want_parts = true) {
  Watched watched;
  AnswerWatcher watcher(wire, want_parts);
  for (size_t at = 0; at < text.size(); at += piece) {
    watcher.Feed(text.substr(at, piece));
    if (!watched.doomed() && watcher.doomed()) watched.doomed_at = at + piece;
    for (const AnswerPart& part : watcher.TakeParts()) {
      if (watched.parts.empty()) watched.first_part_at = at + piece;
      watched.parts.push_back(part.pointer + "=" + part.json);
    }
  }
  for (const schema::Violation& violation : watcher.violations()) {
    watched.faults.push_back(violation.pointer + " " + violation.keyword);
  }
  EXPECT_EQ(watched.doomed(), !watched.faults.empty());
  return watched;
}

// The value that a run delivers for the whole text; empty if it rejects it.
inline std::string ReadWhole(const WireSchema& wire, std::string_view text) {
  json::Document document;
  if (!document.Parse(text).ok() && !document.Parse(AnswerText(text)).ok()) return "";
  return wire.Read(document.root()).json;
}

}  // namespace tenon
