# With TENON_SANITIZE=fuzzer this is a libFuzzer program; otherwise it replays the files given.
# Some sources are compiled here again, because their own libraries need gRPC.
set(borrowed daemon/retrieval/chunks.cc daemon/tools/definition.cc daemon/tools/mcp/messages.cc
  daemon/tools/mcp/session.cc runtime/run/answer.cc tests/runtime/shape/to_wire.cc)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/)

tenon_program(fuzz
  SOURCES files.cc mcp.cc schemas.cc streams.cc target.cc ${borrowed}
  DEPS daemon_config proto_error providers_aws providers_bedrock providers_gemini providers_openai_chat
       providers_openai_responses providers_scripted runtime_stream)
target_compile_definitions(fuzz PRIVATE TENON_VERSION="${PROJECT_VERSION}")

if(TENON_SANITIZE STREQUAL fuzzer)
  target_sources(fuzz PRIVATE mutator.cc)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzz PRIVATE replay.cc)
endif()
