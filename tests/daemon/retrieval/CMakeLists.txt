tenon_library(tests_embeddings SOURCES embeddings_server.cc DEPS daemon_retrieval tests_database)
tenon_test(retrieval_test
  SOURCES collections_test.cc documents_test.cc keyword_test.cc retriever_test.cc
  DEPS tests_embeddings)
