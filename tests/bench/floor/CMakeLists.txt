tenon_program(bench_floor SOURCES main.cc DEPS runtime_json)
