tenon_library(providers_bedrock
  SOURCES codec.cc
  DEPS providers_anthropic providers_aws)
