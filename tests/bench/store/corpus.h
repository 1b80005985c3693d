#pragma once

#include <string>
#include <vector>

#include "daemon/retrieval/shelf.h"

// Generated passages, questions and vectors. Each is decided by its seed.
namespace tenon::testing {

// 30 to 150 words that follow Zipf's law over 100,000, and that tend to recur within a passage.
// Most of the 60 commonest are stop words; the commonest that is not is in about 40% of passages.
std::string PassageText(size_t seed);

// Words as in the passages, so mostly common ones. Half come from the passage that is asked about.
std::string QuestionText(size_t seed, size_t passage, size_t words);

// Like real embeddings, these have far fewer degrees of freedom than dimensions: they are mixed
// from 32, around 200 overlapping topics, with a little noise in each dimension.
class Embeddings {
 public:
  explicit Embeddings(size_t dimensions);
  retrieval::Vector Of(size_t seed) const;

 private:
  size_t dimensions_;
  std::vector<float> mixing_;
  std::vector<float> topics_;
};

float Dot(const retrieval::Vector& a, const retrieval::Vector& b);

}  // namespace tenon::testing
