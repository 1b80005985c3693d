#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "daemon/system/capture.h"
#include "daemon/system/descriptors.h"
#include "daemon/system/words.h"
#include "google/protobuf/descriptor.pb.h"
#include "tests/daemon/system/scratch_folder.h"

namespace tenon {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <typename T>
std::string Error(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

TEST(Words, VariablesExpandOnce) {
  setenv("TENON_A", "$TENON_B", 1);
  setenv("TENON_EMPTY", "", 1);
  EXPECT_EQ(*ExpandVariables("$TENON_A/${TENON_A}x $$A $1 $"), "$TENON_B/$TENON_Bx $A $1 $");
  EXPECT_EQ(*ExpandVariables("${TENON_UNSET:-a b}${TENON_EMPTY:-c}$TENON_EMPTY"), "a bc");
  EXPECT_THAT(Error(ExpandVariables("$TENON_UNSET/x")), HasSubstr("TENON_UNSET is not set"));
  EXPECT_THAT(Error(ExpandVariables("${TENON_A")), HasSubstr("write a variable as"));
}

TEST(Words, SplitLikeAShell) {
  EXPECT_THAT(*SplitCommand(" a\t'b $C'\"d \\\" \\n\" e\\ f '' \\\n g\n"),
              ElementsAre("a", "b $Cd \" \\n", "e f", "", "g"));
  EXPECT_THAT(Error(SplitCommand("a 'b")), HasSubstr("never closed"));
  EXPECT_THAT(Error(SplitCommand(" ")), HasSubstr("empty"));
}

TEST(Words, AValueStaysOneWord) {
  setenv("TENON_A", "x 'y' | z", 1);
  EXPECT_THAT(*SplitCommand("a $TENON_A \"-$TENON_A\""),
              ElementsAre("a", "x 'y' | z", "-x 'y' | z"));
}

TEST(Words, ShellSyntaxIsRefusedUnlessQuoted) {
  for (const char* command : {"a | b", "a >b", "a; b", "a && b", "a $(b)", "a `b`", "a\nb"}) {
    EXPECT_THAT(Error(SplitCommand(command)), HasSubstr("sh -c")) << command;
  }
  EXPECT_THAT(*SplitCommand("sh -c 'a | b'"), ElementsAre("sh", "-c", "a | b"));
}

TEST(Capture, RunsInTheFolderWithoutInput) {
  const ScratchFolder folder;
  folder.Write("data", "text");
  std::filesystem::permissions(folder.Write("show", "#!/bin/sh\ncat - data; echo noise >&2"),
                               std::filesystem::perms::owner_all);
  EXPECT_EQ(*CaptureOutput({"./show"}, folder.path(), 1min), "text");
}

TEST(Capture, SaysWhyAProgramFailed) {
  EXPECT_EQ(Error(CaptureOutput({"sh", "-c", "echo why >&2; exit 3"}, "", 1min)),
            "sh exited with status 3: why");
  EXPECT_EQ(Error(CaptureOutput({"./absent"}, "", 1min)),
            "cannot run ./absent: No such file or directory");
  EXPECT_THAT(Error(CaptureOutput({"yes"}, "", 1min)), HasSubstr("more than the limit"));
  for (const char* script : {"sleep 600", "exec >&- 2>&-; sleep 600"}) {
    EXPECT_THAT(Error(CaptureOutput({"sh", "-c", script}, "", 50ms)),
                HasSubstr("did not finish within"));
  }
}

TEST(Descriptors, CompileWithImportsAndComments) {
  const ScratchFolder folder;
  folder.Write("protos/shop/money.proto", "syntax = 'proto3'; message Money {}");
  folder.Write("protos/shop/order.proto", R"(syntax = "proto3";
import "google/protobuf/timestamp.proto";
import "shop/money.proto";
// An order.
message Order { Money total = 1; google.protobuf.Timestamp at = 2; })");
  v1::ProtobufFiles files;
  files.set_proto("protos/shop/order.proto");
  EXPECT_THAT(Error(LoadDescriptorSet(files, folder.path())),
              HasSubstr("order.proto:3:1: Import \"shop/money.proto\""));

  files.add_import_paths("protos/");
  const std::string bytes = *LoadDescriptorSet(files, folder.path());
  google::protobuf::FileDescriptorSet set;
  ASSERT_TRUE(set.ParseFromString(bytes));
  ASSERT_EQ(set.file_size(), 3);
  EXPECT_EQ(set.file(2).name(), "shop/order.proto");
  EXPECT_THAT(set.file(2).source_code_info().DebugString(), HasSubstr("An order."));

  folder.Write("set.pb", bytes);
  files.set_descriptor_set("set.pb");
  EXPECT_EQ(*LoadDescriptorSet(files, folder.path()), bytes);
  files.set_descriptor_set("protos/shop/order.proto");
  EXPECT_THAT(Error(LoadDescriptorSet(files, folder.path())), HasSubstr("not a descriptor set"));
}

}  // namespace
}  // namespace tenon
