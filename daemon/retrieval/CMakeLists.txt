tenon_library(daemon_retrieval
  SOURCES bm25.cc catalog.cc changes.cc chunks.cc collections.cc embedder.cc files.cc graph.cc
    indexing.cc keyword_index.cc pgvector.cc ranking.cc retriever.cc sqlite_vectors.cc
    vector_index.cc word_table.cc words.cc
  DEPS daemon_rpc daemon_store providers_http providers_yaml proto_retriever_service
    OpenSSL::Crypto)

# hnswlib reads one entry past a list of links, only to choose an address to prefetch.
if(TENON_SANITIZE)
  set_source_files_properties(graph.cc PROPERTIES COMPILE_DEFINITIONS NO_MANUAL_VECTORIZATION)
endif()
