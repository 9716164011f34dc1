"""The variables that the command gets, and the secrets that its output loses."""

import os

import pytest

from intentlang_ls.drill.credentials import Masker
from intentlang_ls.drill.environment import DUMMY, dotenv_in, drill_environment
from intentlang_ls.drill.stand_in import StandIn

REAL = "the-real-one"


@pytest.fixture(scope="module")
def stand_in():
    with StandIn() as server:
        yield server


def test_settings_and_opt_outs_are_kept(stand_in):
    settings = {
        "OPENAI_AGENTS_DISABLE_TRACING": "true",
        "OPENAI_AGENTS_DONT_LOG_MODEL_DATA": "1",
        "OPENAI_AGENTS_TRACE_INCLUDE_SENSITIVE_DATA": "false",
        "OPENAI_DEFAULT_MODEL": "gpt-4o",
        "OPENAI_API_VERSION": "2024-10-21",
        "ANTHROPIC_LOG": "debug",
        "OLLAMA_KEEP_ALIVE": "5m",
        "TOKEN_BUDGET": "50000",
        "MAX_TOKEN": "4096",
        "TOKEN_LIMIT_PER_USER": "10k",
        "TIKTOKEN_CACHE_DIR": "/var/cache/tiktoken",
        "TOKENIZERS_PARALLELISM": "false",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "REQUIRE_API_KEY": "false",
        "CACHE_KEY_PREFIX": "agents",
        "SORT_KEY": "created",
        "PWD": "/srv/app",
        "AWS_REGION": "eu-west-1",
        "GROQ_API_KEY": "",
        "DATABASE_URL": "postgres://app:hunter2@db/app",
    }
    assert drill_environment(settings, stand_in, ()).items() >= settings.items()


@pytest.mark.parametrize(
    "name",
    [
        "AWS_PROFILE",
        "AWS_DEFAULT_PROFILE",
        "AWS_ACCESS_KEY_ID",
        "AWS_SESSION_TOKEN",
        "AWS_ROLE_ARN",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_WEB_IDENTITY_TOKEN_FILE",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE",
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_API_KEY",
        "GEMINI_API_KEY",
        "VERTEXAI_CREDENTIALS",
        "CLOUDSDK_CONFIG",
        "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE",
        "AZURE_OPENAI_AD_TOKEN",
        "AZURE_CLIENT_SECRET",
        "AZURE_CLIENT_CERTIFICATE_PATH",
        "AZURE_FEDERATED_TOKEN_FILE",
        "IDENTITY_HEADER",
        "MSI_ENDPOINT",
        "ANTHROPIC_PROFILE",
        "ANTHROPIC_IDENTITY_TOKEN_FILE",
        "ANTHROPIC_CUSTOM_HEADERS",
        "OPENAI_ADMIN_KEY",
        "OLLAMA_API_KEY",
        "API_KEY_FILE",
        "API_KEY_PROD",
        "PRIMARY_KEY",
        "SECRET_KEY_BASE",
        "PGPASSWORD",
    ],
)
def test_no_credential_gets_through(stand_in, name):
    assert REAL not in drill_environment({name: REAL}, stand_in, ()).values()


def test_a_key_is_known_by_its_shape_too(stand_in):
    inherited = {
        "LLM": "sk-" + "A1" * 20,
        "DB_PASSWORD": "123456",
        "GCP_LOGIN": '{"private_key": "-----BEGIN PRIVATE KEY-----"}',
        "STORAGE": "AccountName=ours;AccountKey=abc",
    }
    environment = drill_environment(inherited, stand_in, ())
    assert {environment[name] for name in inherited} == {DUMMY}


def test_the_clouds_find_no_login_and_no_traces_leave(stand_in):
    environment = drill_environment({}, stand_in, ())
    for name in "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "GOOGLE_APPLICATION_CREDENTIALS":
        assert environment[name] == os.devnull
    assert environment["AWS_EC2_METADATA_DISABLED"] == "true"
    assert environment["OPENAI_AGENTS_DISABLE_TRACING"] == "1"
    # With one of these beside its own key, OpenAI's module-level client refuses to start.
    assert not any(name.startswith("AZURE_OPENAI") for name in environment)


@pytest.mark.parametrize(
    ("name", "path", "is_always_set"),
    [
        ("OPENAI_API_BASE", "openai/v1", True),
        ("OLLAMA_API_BASE", "ollama", True),
        ("OLLAMA_BASE_URL", "ollama", True),
        ("GOOGLE_GEMINI_BASE_URL", "gemini", True),
        ("GOOGLE_VERTEX_BASE_URL", "vertexai", True),
        ("ANTHROPIC_BEDROCK_BASE_URL", "aws_bedrock", True),
        ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "aws_bedrock", True),
        ("GROQ_BASE_URL", "groq", True),
        ("AZURE_OPENAI_ENDPOINT", "openai", False),
        ("AZURE_API_BASE", "openai", False),
        ("OPENAI_WEBSOCKET_BASE_URL", "openai/v1", False),
        ("ANTHROPIC_FOUNDRY_BASE_URL", "anthropic", False),
    ],
)
def test_each_address_is_the_stand_ins(stand_in, name, path, is_always_set):
    assert drill_environment({name: REAL}, stand_in, ())[name] == stand_in.url_of(path)
    assert (name in drill_environment({}, stand_in, ())) == is_always_set


def test_a_dotenv_file_finds_the_providers_variables_set(stand_in, tmp_path):
    text = "\ufeffGEMINI_API_KEY=a\r\nexport AZURE_OPENAI_ENDPOINT = b\r\n"
    text += "DB_PASSWORD='c d' # local\r\n"
    (tmp_path / ".env").write_bytes(text.encode())
    environment = drill_environment({}, stand_in, (), dotenv_in(tmp_path))
    assert dotenv_in(tmp_path)["DB_PASSWORD"] == "c d"
    assert environment["GEMINI_API_KEY"] == DUMMY and "DB_PASSWORD" not in environment
    assert environment["AZURE_OPENAI_ENDPOINT"] == stand_in.url_of("openai")


@pytest.mark.parametrize(
    "line",
    [
        "login failed for p@ss-word",
        "as opensesame",
        "passphrase: three secret words",
        "password: unknown1",
        "token:\x1b[33m a1b2c3d4e5\x1b[0m",
    ],
)
def test_a_secret_is_masked_without_its_label_or_in_colour(line):
    variables = {"DB": "mysql://app:p%40ss-word@db/x", "LOGIN": "opensesame"}
    variables |= {"PASSPHRASE": "three secret words", "PGPASSWORD": "password"}
    mask = Masker(variables.items(), {"LOGIN"})
    assert mask(line).endswith(" [masked]")
