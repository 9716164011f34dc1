"""Answers the requests that are no model calls: lists of models, token counts and embeddings."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from struct import pack

from intentlang_ls.drill.apis.dialect import JsonObject
from intentlang_ls.drill.apis.ollama import EPOCH

_CHARACTERS_IN_A_TOKEN = 4
_USUAL_DIMENSIONS = 1536
_MOST_DIMENSIONS = 8192
_ONE_MODEL = re.compile(r"models/(.+)")


def look_up(provider: str, path: str, body: JsonObject, models: Sequence[str]) -> JsonObject | None:
    """Returns the answer to a lookup, or None for another path. `models` are the provider's."""
    if match := _ONE_MODEL.fullmatch(path):
        return _model(provider, match[1])
    match path:
        case "":
            return {}
        case "models":
            data = [_model(provider, each) for each in models]
            first, last = (models[0], models[-1]) if models else (None, None)
            return {
                "object": "list",
                "data": data,
                "has_more": False,
                "first_id": first,
                "last_id": last,
            }
        case "messages/count_tokens":
            return {"input_tokens": _tokens(body)}
        case "responses/input_tokens":
            return {"object": "response.input_tokens", "input_tokens": _tokens(body)}
        case "embeddings":
            return _openai_embeddings(body)
        case "api/embed":
            return {"model": body.get("model"), "embeddings": _vectors(body)}
        case "api/embeddings":
            return {"embedding": _vectors(body)[0]}
        case "api/tags" | "api/ps":
            return {"models": list(map(_local_model, models))}
        case "api/show":
            return {
                "template": "{{ .Tools }}",
                "model_info": {},
                "capabilities": ["completion", "tools"],
            }
        case "api/version":
            return {"version": "0.12.0"}
    return None


def _model(provider: str, name: str) -> JsonObject:
    if provider == "anthropic":
        return {"type": "model", "id": name, "display_name": name, "created_at": EPOCH}
    return {"object": "model", "id": name, "created": 0, "owned_by": provider}


def _local_model(name: str) -> JsonObject:
    tagged = name if ":" in name else f"{name}:latest"
    return {"name": tagged, "model": tagged, "modified_at": EPOCH, "size": 0, "details": {}}


def _tokens(body: JsonObject) -> int:
    return len(json.dumps(body)) // _CHARACTERS_IN_A_TOKEN + 1


def _vectors(body: JsonObject) -> list[list[float]]:
    """Returns one unit vector for each input. A list of numbers is one input, as tokens."""
    inputs, size = body.get("input"), body.get("dimensions") or _USUAL_DIMENSIONS
    if not isinstance(size, int) or not 0 < size <= _MOST_DIMENSIONS:
        raise ValueError(f"`dimensions` must be from 1 to {_MOST_DIMENSIONS:,}")
    is_batch = isinstance(inputs, list) and inputs and not isinstance(inputs[0], int)
    return [[1.0] + [0.0] * (size - 1)] * (len(body["input"]) if is_batch else 1)


def _openai_embeddings(body: JsonObject) -> JsonObject:
    is_packed = body.get("encoding_format") == "base64"
    data = [
        {
            "object": "embedding",
            "index": number,
            "embedding": b64encode(pack(f"<{len(each)}f", *each)).decode() if is_packed else each,
        }
        for number, each in enumerate(_vectors(body))
    ]
    usage = {"prompt_tokens": 1, "total_tokens": 1}
    return {"object": "list", "model": body.get("model"), "data": data, "usage": usage}
