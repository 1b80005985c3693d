#include <fstream>
#include <random>

#include "absl/strings/str_replace.h"
#include "daemon/retrieval/chunks.h"
#include "daemon/retrieval/files.h"
#include "runtime/base/text.h"
#include "tests/daemon/retrieval/blocking_collection.h"
#include "tests/daemon/store/on_both.h"

namespace tenon::testing {
namespace {

namespace fs = std::filesystem;
using retrieval::ParseDocuments;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

std::vector<std::string> Outline(const std::string& text, const std::string& id = "a.md") {
  std::vector<std::string> outline;
  const auto documents = Must(ParseDocuments({Doc(id, text)}, 1000));
  for (const auto& chunk : documents[0].chunks) outline.push_back(chunk.heading + "|" + chunk.text);
  return outline;
}

constexpr const char* kGuide = R"(---
title: The guide
version: 1.10
tags: [a, b]
---
Intro.

# Billing #
## Refunds
Five days.
```sh
# not a heading
```
#hashtag

Invoices
--------
Monthly.

---
## C#
)";

TEST(ChunksTest, MarkdownIsCutAtItsHeadings) {
  EXPECT_THAT(
      Outline(kGuide),
      ElementsAre("|Intro.", "Billing > Refunds|Five days.\n```sh\n# not a heading\n```\n#hashtag",
                  "Billing > Invoices|Monthly.\n\n---", "Billing > C#|## C#"));
  EXPECT_THAT(Outline("# a\nb", "a.txt"), ElementsAre("|# a\nb"));
}

TEST(ChunksTest, AFileSavedOnWindowsReadsTheSame) {
  const std::string saved = "\xEF\xBB\xBF" + absl::StrReplaceAll(kGuide, {{"\n", "\r\n"}});
  EXPECT_THAT(Outline(saved, "A.MD"), ElementsAreArray(Outline(kGuide)));
}

TEST(ChunksTest, FrontMatterAddsMetadataButOverridesNone) {
  const auto info = Must(ParseDocuments({Doc("a.md", kGuide, {{"tags", "mine"}})}, 1000))[0].info;
  EXPECT_EQ(info.title(), "The guide");
  EXPECT_EQ(info.metadata().at("version"), "1.10");
  EXPECT_EQ(info.metadata().at("tags"), "mine");
  EXPECT_THAT(Outline("---\nJust\nprose\n---\nmore"), ElementsAre("|---\nJust\nprose\n---\nmore"));
}

TEST(ChunksTest, ABadDocumentIsNamed) {
  const auto parse = [](const std::vector<v1::Document>& all) { return ParseDocuments(all, 1000); };
  EXPECT_THAT(parse({Doc("a.md", "---\na: [\n---\n")}), FailsWith(kInvalid, "\"a.md\": front"));
  EXPECT_THAT(parse({Doc("a", ""), Doc("a", "")}), FailsWith(kInvalid, "twice"));
  EXPECT_THAT(parse({Doc("a", ""), Doc("", "")}), FailsWith(kInvalid, "document 2 has no id"));
  EXPECT_THAT(parse({Doc("a", std::string((8 << 20) + 1, 'x'))}), FailsWith(kInvalid, "8 MiB"));
}

TEST(ChunksTest, NoTextIsLostAndNoChunkIsTooLong) {
  const std::vector<std::string> parts = {"x",  "é",  "語。", " ",   "\n",     "\n\n",  ". ",
                                          "# ", "##", "```",  "~~~", "\n==\n", "\n--\n"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text = "\n";
    std::vector<std::string> marks;
    for (size_t i = random() % 300; i > 0; --i) {
      text += parts[random() % parts.size()];
      if (random() % 9 == 0) text += marks.emplace_back(absl::StrCat(" <", i, "> "));
    }
    std::string all;
    const auto documents = Must(ParseDocuments({Doc("a.md", text)}, 100));
    for (const auto& [heading, piece] : documents[0].chunks) {
      ASSERT_TRUE(!piece.empty() && piece.size() <= 100 && IsUtf8(piece)) << text;
      all += heading + piece;
    }
    for (const std::string& mark : marks) {
      ASSERT_NE(all.find(mark.substr(1, mark.size() - 2)), std::string::npos) << mark << text;
    }
  }
}

TEST(FilesTest, AFileHasOneIdHoweverItIsNamed) {
  const TemporaryFolder folder;
  const fs::path& base = folder.path();
  for (const char* name : {"docs/a.md", "docs/sub/a.md", "docs/.git/b.md", "docs/c.png"}) {
    fs::create_directories((base / name).parent_path());
    std::ofstream(base / name) << "text";
  }
  const auto read = [&](const std::vector<fs::path>& paths) { return ReadDocuments(paths, base); };
  const auto documents = Must(read({base / "docs/", base / "docs/sub/../a.md"}));
  ASSERT_EQ(documents.size(), 2);
  EXPECT_EQ(documents[0].id(), "docs/a.md");
  EXPECT_EQ(documents[1].id(), "docs/sub/a.md");

  std::ofstream(base / "wide.txt") << "\xFF\xFEh";
  EXPECT_THAT(read({base / "wide.txt"}), FailsWith(kInvalid, "wide.txt is not UTF-8"));
  fs::create_directory(base / "empty");
  EXPECT_THAT(read({base / "empty"}), FailsWith(kInvalid, "has no .md"));
  EXPECT_FALSE(read({base / "absent.md"}).ok());
}

}  // namespace
}  // namespace tenon::testing
