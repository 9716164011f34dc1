"""The environment of the command: pointed at the stand-in, and without any real credential."""

import os
import re
from collections.abc import Collection, Container, Mapping
from contextlib import suppress
from pathlib import Path

from intentlang_ls.common.masking import mask_secrets
from intentlang_ls.drill.credentials import is_secret
from intentlang_ls.drill.other_hosts import OTHER_HOSTS
from intentlang_ls.drill.stand_in import LOOPBACK, StandIn

DUMMY = "intentlang-drill-dummy-key"
# The stand-in's path for each start of a variable's name. Azure's paths have their own `v1`.
_PATHS = {
    "OPENAI": "openai/v1",
    "LITELLM_PROXY": "openai/v1",
    "AZURE_OPENAI": "openai",
    "AZURE_API": "openai",
    "ANTHROPIC": "anthropic",
    "OLLAMA": "ollama",
} | {prefix: host.path for host in OTHER_HOSTS for prefix in host.prefixes}
_CLOUDS = ("AWS_", "AZURE_", "GOOGLE_")
# These are set in any case, since an SDK without them has an address of its own.
_ADDRESSES = (
    "OPENAI_BASE_URL",
    "OPENAI_API_BASE",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_API_BASE",
    "ANTHROPIC_API_URL",
    "OLLAMA_HOST",
    "OLLAMA_API_BASE",
    "OLLAMA_BASE_URL",
)
_ADDRESS = re.compile(r"_(URL|URI|BASE|BASE_PATH|ENDPOINT|HOST)$")
# Each of these leads an SDK to a credential, or past the stand-in.
_REMOVED = re.compile(
    r"AWS_((DEFAULT_)?PROFILE|ROLE_\w+|WEB_IDENTITY_\w+|CONTAINER_\w+|CREDENTIAL_\w+|SSO_\w+"
    r"|IGNORE_CONFIGURED_ENDPOINT_URLS)"
    r"|CLOUDSDK_AUTH_\w+|GOOGLE_API_CERTIFICATE_CONFIG|GOOGLE_GENAI_DEFAULT_HEADERS"
    r"|AZURE_(\w*CERTIFICATE_PATH|FEDERATED_TOKEN_FILE|CLIENT_SECRET|USERNAME|PASSWORD|CREDENTIAL)"
    r"|IDENTITY_(ENDPOINT|HEADER|SERVER_THUMBPRINT)|MSI_(ENDPOINT|SECRET)|IMDS_ENDPOINT"
    r"|(OPENAI|ANTHROPIC)_(\w*HEADERS|PROXY|PROFILE|CONFIG_DIR|IDENTITY_\w+|FEDERATION_\w+"
    r"|AUTH_TOKEN|FOUNDRY_RESOURCE)"
    r"|ACTIONS_ID_TOKEN_REQUEST_URL"
)
# Without these, the clouds' SDKs look in the home folder and ask the machine's metadata service.
_NO_CLOUD_LOGIN = {
    "AWS_ACCESS_KEY_ID": DUMMY,
    "AWS_SECRET_ACCESS_KEY": DUMMY,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "GOOGLE_APPLICATION_CREDENTIALS": os.devnull,
    "CLOUDSDK_CONFIG": os.devnull,
    "NO_GCE_CHECK": "true",
    "METADATA_SERVER_DETECTION": "none",
    "AZURE_CONFIG_DIR": os.devnull,
    "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
}
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=(.*)", re.MULTILINE)


def drill_environment(
    inherited: Mapping[str, str],
    stand_in: StandIn,
    secrets: Container[str],
    loaded: Collection[str] = (),
) -> dict[str, str]:
    """Returns the inherited variables, with the stand-in's addresses and dummy keys.

    `secrets` are the variables that the programs read their secrets from. `loaded` are those that
    the runtime may load from a file, which it does only where they are not set.
    """
    environment = {
        name: DUMMY if name in secrets or is_secret(name, value) else value
        for name, value in inherited.items()
        if not _is_removed(name, value)
    }
    for name in loaded:
        is_providers = _path_for(name) or name.startswith(_CLOUDS)
        if name in secrets or (is_providers and is_secret(name, DUMMY)):
            environment.setdefault(name, DUMMY)
    for name in (*environment, *loaded, *_ADDRESSES):
        if (path := _path_for(name)) and _ADDRESS.search(name.upper()):
            environment[name] = stand_in.url_of(path)
    for host in OTHER_HOSTS:
        environment |= dict.fromkeys(host.address_variables, stand_in.url_of(host.path))
    if "ANTHROPIC_FOUNDRY_RESOURCE" in inherited:
        environment["ANTHROPIC_FOUNDRY_BASE_URL"] = stand_in.url_of("anthropic")
    # The configuration file, which is hidden, may have held the region that a client needs.
    environment.setdefault("AWS_DEFAULT_REGION", inherited.get("AWS_REGION", "us-east-1"))
    # OpenAI's Agents SDK sends its traces to OpenAI, whatever the base URL is.
    if environment.get("OPENAI_AGENTS_DISABLE_TRACING") != "true":
        environment["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
    return environment | _NO_CLOUD_LOGIN | _own_variables(inherited, stand_in)


def dotenv_in(folder: Path) -> dict[str, str]:
    """Returns the variables that a folder's `.env` file sets."""
    with suppress(OSError):
        if (file := folder / ".env").is_file():
            lines = _ASSIGNMENT.findall(file.read_text("utf-8-sig", errors="replace"))
            return {name: value.partition(" #")[0].strip(" \t\"'") for name, value in lines}
    return {}


def _own_variables(inherited: Mapping[str, str], stand_in: StandIn) -> dict[str, str]:
    direct = inherited.get("no_proxy") or inherited.get("NO_PROXY")
    # Some clients take `*` only where it stands alone.
    unproxied = "*" if direct == "*" else ",".join(filter(None, [LOOPBACK, direct]))
    metadata = f"{LOOPBACK}:{stand_in.server_address[1]}"
    return {
        "OPENAI_API_KEY": DUMMY,
        "ANTHROPIC_API_KEY": DUMMY,
        "NO_PROXY": unproxied,
        "no_proxy": unproxied,
        # A runtime may ask for the machine's identity by name, past the SDK's usual search.
        "GCE_METADATA_HOST": metadata,
        "GCE_METADATA_IP": metadata,
        "AZURE_POD_IDENTITY_AUTHORITY_HOST": f"http://{metadata}",
    }


def _is_removed(name: str, value: str) -> bool:
    has_secret_header = name.upper().endswith("_HEADERS") and mask_secrets(value) != value
    return has_secret_header or bool(_REMOVED.fullmatch(name.upper()))


def _path_for(name: str) -> str | None:
    """Returns the stand-in's path for the provider that a variable belongs to, if there is one."""
    prefixes = (each for each in _PATHS if name.upper().startswith(f"{each}_"))
    return _PATHS.get(max(prefixes, key=len, default=""))
