#include "tests/bench/store/corpus.h"

#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tenon::testing {
namespace {

constexpr size_t kLatent = 32;
constexpr size_t kTopics = 200;

std::string Word(std::mt19937& random) {
  constexpr std::array kStopWords = {"the",  "of", "and",  "to",  "a",   "in",   "is",
                                     "that", "it", "for",  "was", "on",  "with", "as",
                                     "you",  "be", "this", "at",  "how", "what", "can"};
  std::uniform_real_distribution<double> exponent(0, std::log(100'000));
  const auto rank = static_cast<size_t>(std::exp(exponent(random)));
  if (rank <= 10 || (rank <= 60 && rank % 3 != 0)) return kStopWords[rank % kStopWords.size()];
  return absl::StrCat("w", rank);
}

std::vector<std::string> PassageWords(size_t seed) {
  std::mt19937 random(seed);
  std::vector<std::string> words(30 + random() % 121);
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] = i > 0 && random() % 6 == 0 ? words[random() % i] : Word(random);
  }
  return words;
}

}  // namespace

std::string PassageText(size_t seed) { return absl::StrJoin(PassageWords(seed), " "); }

std::string QuestionText(size_t seed, size_t passage, size_t words) {
  std::mt19937 random(seed);
  const std::vector<std::string> source = PassageWords(passage);
  std::vector<std::string> question(words);
  for (std::string& word : question) {
    word = random() % 2 == 0 ? source[random() % source.size()] : Word(random);
  }
  return absl::StrJoin(question, " ") + "?";
}

Embeddings::Embeddings(size_t dimensions)
    : dimensions_(dimensions), mixing_(kLatent * dimensions), topics_(kTopics * kLatent) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (float& weight : mixing_) weight = normal(random);
  for (float& coordinate : topics_) coordinate = normal(random);
}

retrieval::Vector Embeddings::Of(size_t seed) const {
  std::mt19937 random(seed + 7);
  std::normal_distribution<float> normal;
  const float* topic = &topics_[random() % kTopics * kLatent];
  retrieval::Vector vector(dimensions_);
  for (float& value : vector) value = normal(random);
  for (size_t i = 0; i < kLatent; ++i) {
    const float amount = topic[i] + normal(random);
    for (size_t j = 0; j < dimensions_; ++j) vector[j] += amount * mixing_[i * dimensions_ + j];
  }
  const float length = std::sqrt(Dot(vector, vector));
  for (float& value : vector) value /= length;
  return vector;
}

float Dot(const retrieval::Vector& a, const retrieval::Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace tenon::testing
