#include "providers/registry/kinds.h"

#include "providers/anthropic/codec.h"
#include "providers/bedrock/codec.h"
#include "providers/gemini/codec.h"
#include "providers/openai_chat/codec.h"
#include "providers/openai_responses/codec.h"

namespace tenon {
namespace {

constexpr const wire::Protocol* kChat = &openai_chat::kProtocol;

constexpr ProviderKind OpenAi(std::string_view name, const wire::Protocol* protocol) {
  return {.name = name,
          .protocol = protocol,
          .default_url = "https://api.openai.com/v1",
          .url_variables = {"OPENAI_BASE_URL"},
          .own_hosts = {"api.openai.com", "*.api.openai.com"},
          .key_variables = {"OPENAI_API_KEY"}};
}

constexpr ProviderKind kKinds[] = {
    OpenAi("openai", &openai_responses::kProtocol),
    OpenAi("openai/chat", kChat),
    {.name = "anthropic",
     .protocol = &anthropic::kProtocol,
     .dialect = Dialect::kAnthropic,
     .default_url = "https://api.anthropic.com",
     .url_variables = {"ANTHROPIC_BASE_URL"},
     .api_path = "/v1",
     .path_is_prefix = true,
     .own_hosts = {"api.anthropic.com"},
     .key_variables = {"ANTHROPIC_API_KEY"},
     .key_header = "x-api-key"},
    {.name = "anthropic/bedrock",
     .protocol = &bedrock::kProtocol,
     .dialect = Dialect::kAnthropic,
     .default_url = "https://bedrock-runtime.{region}.amazonaws.com",
     .url_variables = {"ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"},
     .own_hosts = {"bedrock-runtime*.amazonaws.com", "*.bedrock-runtime.*.vpce.amazonaws.com"},
     .key_variables = {"AWS_BEARER_TOKEN_BEDROCK"},
     .aws = true},
    {.name = "gemini",
     .protocol = &gemini::kProtocol,
     .dialect = Dialect::kGemini,
     .default_url = "https://generativelanguage.googleapis.com",
     .url_variables = {"GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"},
     .api_path = "/v1beta",
     .path_is_prefix = true,
     .own_hosts = {"generativelanguage.googleapis.com"},
     .key_variables = {"GEMINI_API_KEY", "GOOGLE_API_KEY"},
     .key_header = "x-goog-api-key"},
    {.name = "ollama",
     .protocol = kChat,
     .default_url = "http://localhost:11434",
     .url_variables = {"OLLAMA_BASE_URL", "OLLAMA_HOST"},
     .api_path = "/v1",
     .own_hosts = {"ollama.com"},
     .key_variables = {"OLLAMA_API_KEY"}},
    {.name = "openrouter",
     .protocol = kChat,
     .default_url = "https://openrouter.ai",
     .url_variables = {"OPENROUTER_BASE_URL"},
     .api_path = "/api/v1",
     .own_hosts = {"openrouter.ai", "*.openrouter.ai"},
     .key_variables = {"OPENROUTER_API_KEY"}},
    {.name = "llama.cpp",
     .protocol = kChat,
     .default_url = "http://localhost:8080",
     .api_path = "/v1",
     .key_variables = {"LLAMA_API_KEY"}},
    {.name = "vllm",
     .protocol = kChat,
     .default_url = "http://localhost:8000",
     .api_path = "/v1",
     .key_variables = {"VLLM_API_KEY"}},
    {.name = "azure",
     .protocol = kChat,
     .url_variables = {"AZURE_OPENAI_ENDPOINT"},
     .api_path = "/openai/v1",
     .own_hosts = {"*.openai.azure.com", "*.services.ai.azure.com",
                   "*.cognitiveservices.azure.com"},
     .key_variables = {"AZURE_OPENAI_API_KEY"},
     .key_header = "api-key"},
    {.name = "groq",
     .protocol = kChat,
     .default_url = "https://api.groq.com",
     .url_variables = {"GROQ_BASE_URL"},
     .api_path = "/openai/v1",
     .own_hosts = {"api.groq.com"},
     .key_variables = {"GROQ_API_KEY"}},
    {.name = "mistral",
     .protocol = kChat,
     .default_url = "https://api.mistral.ai",
     .api_path = "/v1",
     .own_hosts = {"api.mistral.ai"},
     .key_variables = {"MISTRAL_API_KEY"}},
    {.name = "deepseek",
     .protocol = kChat,
     .default_url = "https://api.deepseek.com",
     .own_hosts = {"api.deepseek.com"},
     .key_variables = {"DEEPSEEK_API_KEY"}},
    // A script's answers are written in the caller's own schema.
    {.name = "scripted", .dialect = Dialect::kPlain},
};

}  // namespace

std::span<const ProviderKind> AllKinds() { return kKinds; }

}  // namespace tenon
