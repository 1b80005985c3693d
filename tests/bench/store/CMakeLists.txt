tenon_program(bench_store SOURCES main.cc writes.cc DEPS tests_database)
tenon_program(bench_search SOURCES corpus.cc search.cc DEPS daemon_retrieval tests_database)
