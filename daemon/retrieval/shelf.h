#pragma once

#include <cstdint>
#include <vector>

#include "daemon/retrieval/bm25.h"

namespace tenon::retrieval {

// The documents of one tenant in one collection, as one transaction sees them.
struct Shelf {
  int64_t serial = 0;
  // Rises with every change, so what was cached for a revision stays true.
  int64_t revision = 0;
  Corpus size;
};

// Of length one, so that a dot product is a cosine.
using Vector = std::vector<float>;

}  // namespace tenon::retrieval
