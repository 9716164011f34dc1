"""The values that the stand-in makes for a schema, judged by a real validator."""

import datetime
import decimal
import enum
import uuid
from typing import Annotated, Literal

import anthropic
import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, HttpUrl

from intentlang_ls.drill.schema_instances import NoInstance, instance_of


class Mood(enum.Enum):
    CALM = "calm"


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Ticket(BaseModel):
    id: uuid.UUID
    code: Annotated[str, Field(pattern=r"^[A-Z]{3}-\d{4}(_[^a-z\s]+)?$")]
    summary: Annotated[str, Field(min_length=20, max_length=30)]
    confidence: Annotated[float, Field(gt=0, lt=1)]
    price: decimal.Decimal
    due: datetime.date
    at: datetime.datetime
    link: HttpUrl
    mood: Mood
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    tags: Annotated[set[str], Field(min_length=3)]
    pair: tuple[int, bool]
    counts: dict[str, int]
    parent: "Ticket | None"
    children: "list[Ticket]"


@pytest.mark.parametrize(
    "schema",
    [
        Ticket.model_json_schema(),
        True,
        {"type": ["null", "integer"], "exclusiveMinimum": 10, "multipleOf": 7},
        {"type": "integer", "exclusiveMaximum": -3},
        {"type": "number", "minimum": 0.25, "maximum": 0.25},
        {"type": "string", "maxLength": 1},
        {"type": "string", "pattern": "^(yes|no)[a-f]+$", "minLength": 9},
        {"type": "object", "minProperties": 2, "additionalProperties": {"type": "boolean"}},
        {"allOf": [{"type": "number", "minimum": 2}, {"type": "integer", "minimum": 4.5}]},
        {"allOf": [{"required": ["a"]}, {"properties": {"a": {"const": 1}}, "required": ["b"]}]},
        {
            "type": "object",
            "properties": {"next": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}},
            "required": ["next"],
        },
        {"type": "array", "items": {"enum": [1, 2]}, "minItems": 2, "uniqueItems": True},
    ],
)
def test_the_value_is_valid(schema):
    Draft202012Validator(schema).validate(instance_of(schema, "ok"))


def test_pydantic_takes_its_formats():
    assert Ticket.model_validate(instance_of(Ticket.model_json_schema(), "ok")).parent is None


def test_the_constraints_that_anthropics_sdk_puts_into_words_are_met():
    class Review(BaseModel):
        kind: Literal["1"]
        code: Annotated[str, Field(pattern=r"^[A-Z]{3,4}$", description="Its code: {short}")]
        stars: Annotated[int, Field(ge=3, le=5)]
        tags: Annotated[set[str], Field(min_length=2)]

    assert Review.model_validate(instance_of(anthropic.transform_schema(Review), "ok")).stars == 3


@pytest.mark.parametrize(
    "note",
    [
        "Note: exclusive minimum value: 2, maximum value: 5.",
        "Stars.\nmaximum: 5; exclusive minimum: 2.",
    ],
)
def test_the_constraints_that_litellm_and_vercel_put_into_words_are_met(note):
    assert instance_of({"type": "integer", "description": note}, "ok") == 3


def test_the_route_is_chosen_among_the_values():
    assert instance_of({"enum": ["sales", "billing"]}, "billing") == "billing"


@pytest.mark.parametrize(
    "schema",
    [
        False,
        "a string",
        {"$ref": "#"},
        {"$ref": "other.json"},
        {"not": {"type": "string"}},
        {"type": "integer", "minimum": 2, "maximum": 1},
        {"type": "string", "pattern": "("},
        {"type": "array", "minItems": 10**9},
        {"type": "object", "required": 3},
    ],
)
def test_no_value_is_made_up_where_none_is_found(schema):
    with pytest.raises(NoInstance):
        instance_of(schema, "ok")
