#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "runtime/shape/shape.h"

namespace tenon {
namespace {

using testing::ElementsAre;
using testing::Field;

v1::SchemaSource Typed(const std::string& text) {
  v1::SchemaSource source;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, source.mutable_typed()));
  return source;
}

TEST(Notation, ATypedSchemaKeepsOrderAndDigits) {
  const auto shape = Shape::From(Typed(R"pb(
    object {
      properties {
        name: "z"
        required: true
        schema {
          description: "Z"
          string { enum: "a" format: "uuid" }
        }
      }
      properties {
        name: "a"
        schema {
          default_json: "[]"
          array {
            items {
              any_of {
                schemas { integer { maximum_json: "18446744073709551617" } }
                schemas { null {} }
              }
            }
          }
        }
      }
      additional_properties: false
    })pb"));
  EXPECT_EQ(shape.value()->json(),
            R"({"type":"object","properties":{"z":{"type":"string","enum":["a"],"format":"uuid",)"
            R"("description":"Z"},"a":{"type":"array","items":{"anyOf":[{"type":"integer",)"
            R"("maximum":18446744073709551617},{"type":"null"}]},"default":[]}},"required":["z"],)"
            R"("additionalProperties":false})");
}

TEST(Notation, EachFaultOfATypedSchemaHasItsPointer) {
  std::vector<schema::Problem> problems;
  const auto shape = Shape::From(Typed(R"pb(
                                   object {
                                     properties {
                                       name: "a"
                                       schema { array {} }
                                     }
                                     properties {
                                       name: "a"
                                       schema { number { minimum_json: "1,\"x\":2" } }
                                     }
                                   })pb"),
                                 {}, &problems);
  EXPECT_TRUE(absl::IsInvalidArgument(shape.status()));
  const auto at = [](const char* pointer) { return Field(&schema::Problem::pointer, pointer); };
  EXPECT_THAT(problems, ElementsAre(at("/properties/a/items"), at("/properties/a"),
                                    at("/properties/a/minimum")));
}

TEST(Notation, AnEmptySourceIsRefused) {
  std::vector<schema::Problem> problems;
  EXPECT_TRUE(absl::IsInvalidArgument(Shape::From({}, {}, &problems).status()));
  EXPECT_EQ(problems.size(), 1);
}

TEST(Cache, EqualSourcesShareAShapeOnlyUnderEqualOptions) {
  constexpr std::string_view kSchema = R"({"type":"string","minLength":1})";
  const auto first = Shape::FromJson(kSchema).value();
  EXPECT_EQ(Shape::FromJson(kSchema).value(), first);
  EXPECT_NE(Shape::FromJson(kSchema, {.assert_formats = false}).value(), first);
  EXPECT_FALSE(Shape::FromJson(kSchema, {.profile = v1::SCHEMA_PROFILE_PORTABLE}).ok());
}

TEST(Cache, AShapeOutlivesItsEviction) {
  const auto first = Shape::FromJson(R"({"const":"first"})").value();
  for (int i = 0; i < 2000; ++i)
    ASSERT_TRUE(Shape::FromJson(R"({"const":)" + std::to_string(i) + "}").ok());
  EXPECT_EQ(first.use_count(), 1);
  EXPECT_TRUE(first->Validate(json::Value::String("first")).empty());
}

TEST(Cache, IsBoundedByWhatItsShapesWeigh) {
  const auto with_branches = [](int count) {
    std::string text = R"({"anyOf":[{})";
    for (int i = 0; i < count; ++i) text += ",{}";
    return Shape::FromJson(text + "]}").value();
  };
  const auto first = with_branches(40'000);
  with_branches(70'000);
  EXPECT_EQ(first.use_count(), 2) << "one that is too heavy to keep evicts nothing";
  with_branches(40'001);
  EXPECT_EQ(first.use_count(), 1);
}

TEST(Cache, ThreadsGetOneAdaptation) {
  std::vector<const WireSchema*> seen(4);
  {
    std::vector<std::jthread> threads;
    for (const WireSchema*& wire : seen) {
      threads.emplace_back([&wire] {
        wire = &Shape::FromJson(R"({"type":"null"})").value()->For(Dialect::kOpenAi);
      });
    }
  }
  EXPECT_THAT(seen, testing::Each(seen[0]));
}

}  // namespace
}  // namespace tenon
