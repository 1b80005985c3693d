tenon_program(decode_bench SOURCES decode_bench.cc DEPS providers_registry ZLIB::ZLIB)
