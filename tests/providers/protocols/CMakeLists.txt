tenon_program(codec_probe SOURCES probe.cc DEPS providers_registry)
