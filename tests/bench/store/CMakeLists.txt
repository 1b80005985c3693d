tenon_program(bench_store SOURCES main.cc search.cc writes.cc DEPS tests_embeddings)
