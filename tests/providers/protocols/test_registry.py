"""Which URL, key and abilities a provider gets. No request is sent."""

import pytest

from tests.providers.protocols.probe import LOCAL, encode

KEY = "sk-vendor-0123"
# Each kind's key variable, and its request's URL for the model `m`.
VENDORS = {
    "openai": ("OPENAI_API_KEY", "api.openai.com/v1/responses"),
    "openai/chat": ("OPENAI_API_KEY", "api.openai.com/v1/chat/completions"),
    "anthropic": ("ANTHROPIC_API_KEY", "api.anthropic.com/v1/messages"),
    "anthropic/bedrock": (
        "AWS_BEARER_TOKEN_BEDROCK",
        "bedrock-runtime.eu-west-1.amazonaws.com/model/m/invoke-with-response-stream",
    ),
    "gemini": (
        "GEMINI_API_KEY",
        "generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse",
    ),
    "openrouter": ("OPENROUTER_API_KEY", "openrouter.ai/api/v1/chat/completions"),
    "groq": ("GROQ_API_KEY", "api.groq.com/openai/v1/chat/completions"),
    "mistral": ("MISTRAL_API_KEY", "api.mistral.ai/v1/chat/completions"),
    "deepseek": ("DEEPSEEK_API_KEY", "api.deepseek.com/chat/completions"),
}


def has_key(request):
    return any(value in (KEY, f"Bearer {KEY}") for value in request["headers"].values())


@pytest.mark.parametrize("kind", VENDORS)
def test_the_vendors_key_goes_to_the_vendor_and_not_to_a_configured_host(kind):
    variable, url = VENDORS[kind]
    env = {variable: KEY + "\n", "AWS_REGION": "eu-west-1", "TENON_PLAINTEXT_HOSTS": "*"}
    own = encode(kind, config={}, env=env)
    assert own["url"] == f"https://{url}" and has_key(own)
    host = url.split("/")[0]
    assert has_key(encode(kind, config={"base_url": f"https://{host}"}, env=env))
    for other in (LOCAL, f"http://{host}", f"https://{host}.test", f"https://{host}@other.test"):
        assert not has_key(encode(kind, config={"base_url": other}, env=env))
    assert has_key(encode(kind, config={"base_url": LOCAL, "api_key_env": variable}, env=env))


def test_the_vendors_own_url_variable_keeps_its_key_and_needs_none():
    env = {"OPENAI_BASE_URL": LOCAL + "/v1/"}
    assert encode("openai/chat", config={}, env=env)["url"] == LOCAL + "/v1/chat/completions"
    assert has_key(encode("openai/chat", config={}, env=env | {"OPENAI_API_KEY": KEY}))


@pytest.mark.parametrize(
    "kind, config, env, url",
    [
        ("anthropic", {"base_url": LOCAL + "/v1"}, {}, LOCAL + "/v1/messages"),
        ("anthropic", {"base_url": LOCAL + "/claude/"}, {}, LOCAL + "/claude/v1/messages"),
        ("ollama", {}, {"OLLAMA_HOST": "box.test"}, "http://box.test:11434/v1/chat/completions"),
        ("vllm", {"base_url": LOCAL + "/"}, {}, LOCAL + "/v1/chat/completions"),
        ("azure", {}, {"AZURE_OPENAI_ENDPOINT": LOCAL}, LOCAL + "/openai/v1/chat/completions"),
        ("azure", {"base_url": LOCAL + "/d?v=1"}, {}, LOCAL + "/d/chat/completions?v=1"),
    ],
)
def test_a_base_url_works_as_people_write_it(kind, config, env, url):
    assert encode(kind, config=config, env=env)["url"] == url


@pytest.mark.parametrize(
    "kind, config, env, words",
    [
        ("anthropic", {}, {"ANTHROPIC_API_KEY": " "}, "set ANTHROPIC_API_KEY"),
        ("ollama", {"api_key_env": "MINE"}, {}, "set MINE"),
        ("openai", {}, {"OPENAI_API_KEY": KEY + "\nx: y"}, "OPENAI_API_KEY holds"),
        ("openai", {"api_key_env": KEY}, {}, "not a key"),
        ("groq", {"api_key_env": "gsk_" + "a1" * 20}, {}, "not a key"),
        ("openai", {"base_url": f"localhost:80/{KEY}"}, {}, "base_url must be a URL"),
        ("openai", {}, {"OPENAI_BASE_URL": "file:///x"}, "OPENAI_BASE_URL must be a URL"),
        ("openai", {"ca_file": "absent.pem"}, {}, "absent.pem"),
        ("azure", {}, {}, "set AZURE_OPENAI_ENDPOINT"),
        ("anthropic/bedrock", {}, {}, "set AWS_REGION"),
        ("anthropic/bedrock", {"region": "other.test/"}, {}, "such as us-east-1"),
        ("antropic", {}, {}, 'did you mean "anthropic"'),
        ("scripted", {}, {}, "script: replies.yaml"),
    ],
)
def test_a_fault_is_named_and_no_key_is_quoted(kind, config, env, words):
    error = encode(kind, config=config, env=env)["error"]
    assert words in error and KEY not in error


def test_an_agents_secret_header_is_not_for_plain_text_to_another_machine():
    config = {"base_url": "http://box.test"}
    refused = encode("ollama", config=config, settings={"headers": {"x-token": KEY}})
    assert "in plain text" in refused["error"]
    assert "url" in encode("ollama", config=config, settings={"headers": {"x-team": "ops"}})


def test_a_models_name_cannot_change_the_path():
    arn = encode("anthropic/bedrock", model="arn:aws:x/../y?z")["url"]
    assert arn == LOCAL + "/model/arn%3Aaws%3Ax%2F..%2Fy%3Fz/invoke-with-response-stream"
    assert "/v1beta/models/g-1.5:" in encode("gemini", model="models/g-1.5")["url"]
    for kind, name in [("gemini", "../files/x"), ("gemini", "a?b"), ("anthropic/bedrock", "..")]:
        assert "cannot be a model" in encode(kind, model=name)["error"]


def abilities(kind, model, **options):
    return {name for name, has in encode(kind, model=model, **options)["abilities"].items() if has}


ALL = {"native", "native_with_tools", "tools", "forced", "strict"}


@pytest.mark.parametrize(
    "kind, model, lacks",
    [
        ("openai/chat", "gpt-4o", {"native_with_tools", "strict"}),
        ("openai", "gpt-5.2", set()),
        ("openai", "gpt-oss-20b", {"native_with_tools"}),
        ("ollama", "qwen3", {"native_with_tools", "strict", "forced"}),
        ("deepseek", "deepseek-chat", ALL - {"tools"}),
        ("anthropic", "claude-sonnet-4-5-20250929", set()),
        ("anthropic", "claude-sonnet-4-20250514", ALL - {"tools", "forced"}),
        ("anthropic", "claude-sonnet-5-5", {"forced"}),
        ("anthropic", "glm-5", {"native_with_tools"}),
        ("anthropic/bedrock", "global.anthropic.claude-fable-5-2", ALL - {"tools"}),
        ("gemini", "gemini-2.5-flash", {"native_with_tools", "strict"}),
        ("gemini", "gemini-3-flash", {"strict"}),
    ],
)
def test_what_a_model_lacks_away_from_its_vendors_host(kind, model, lacks):
    assert ALL - abilities(kind, model) == lacks


def test_openais_own_host_has_everything():
    assert abilities("openai/chat", "gpt-4o", config={}, env={"OPENAI_API_KEY": KEY}) == ALL


def test_the_configs_rules_apply_in_order():
    rules = [
        {"strict_tools": True, "native_output_with_tools": True},
        {"match": "tiny*", "tools": False},
    ]
    config = {"base_url": LOCAL, "models": rules}
    assert abilities("openai/chat", "large", config=config) == ALL
    assert abilities("openai/chat", "tiny-1", config=config) == {"native"}
