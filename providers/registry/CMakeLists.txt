tenon_library(providers_registry
  SOURCES kinds.cc locate.cc model_table.cc registry.cc
  DEPS proto_provider providers_anthropic providers_bedrock providers_gemini providers_openai_chat
       providers_openai_responses providers_remote providers_scripted)
