"""The flags of the commands that read logs."""

from argparse import ArgumentParser, Namespace

from intentlang_ls.common.errors import UserError
from intentlang_ls.common.spelling import did_you_mean
from intentlang_ls.common.text import listed, quoted
from intentlang_ls.logs.fields import PLACE_FIELDS, Field, FieldMap, FixedName


def add_log_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--field",
        action="append",
        default=[],
        metavar="NAME=KEY",
        help=f"where a line of the log holds its {listed(Field)}, "
        "such as error=response.error; agent==NAME gives one name to all lines; repeats",
    )


def fields_of(arguments: Namespace) -> FieldMap:
    fields: dict[Field, str | FixedName] = {}
    for text in arguments.field:
        name, _, key = text.partition("=")
        if key in ("", "="):
            raise UserError(f"--field {quoted(text)} must be NAME=KEY, such as model=model_name")
        if name not in tuple(Field):
            raise UserError(f"--field cannot set {quoted(name)}. {did_you_mean(name, Field)}")
        if name in fields:
            raise UserError(f"--field sets {quoted(name)} twice")
        is_fixed = key.startswith("=")
        if is_fixed and name not in PLACE_FIELDS:
            raise UserError(f"--field {quoted(text)}: only an {listed(PLACE_FIELDS)} takes `==`")
        fields[Field(name)] = FixedName(key[1:]) if is_fixed else key
    if Field.LATENCY_S in fields and Field.LATENCY_MS in fields:
        raise UserError("--field sets both `latency_s` and `latency_ms`; give only one of them")
    return fields
