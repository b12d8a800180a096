"""Messages as JSON, the same for HTTP, the command line, the Python client and MCP."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from askmesh.errors import BadInputError

_Message = TypeVar("_Message", bound=Message)
_CAUSE_CHARACTERS = 350


def as_fields(message: Message) -> dict[str, Any]:
    """With the proto's field names. Lists, numbers and booleans are always present."""
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def from_json(kind: type[_Message], given: bytes | Mapping[str, Any], subject: str) -> _Message:
    """The message in some JSON, parsed or not. An error calls it `subject`, such as "The body"."""
    try:
        fields = json.loads(given) if isinstance(given, bytes) else given
        if not isinstance(fields, Mapping):
            raise ValueError("it is not an object")
        return ParseDict(_with_full_enum_names(fields, kind.DESCRIPTOR), kind())
    except RecursionError:
        cause = "it is nested too deep"
    except (ValueError, TypeError, OverflowError, SystemError, ParseError) as error:
        cause = "it is nested too deep" if "too deep" in str(error) else " ".join(str(error).split())
    raise BadInputError(
        f"{subject} is not a valid {kind.__name__}: {cause[:_CAUSE_CHARACTERS].rstrip('.')}. Correct it."
    )


def _with_full_enum_names(fields: Mapping[str, Any], descriptor: Any) -> dict[str, Any]:
    """Lets "graph" stand for "SOURCE_GRAPH", and "sum" for "AGGREGATE_SUM"."""

    def completed(value: Any, field: Any) -> Any:
        if field and field.enum_type and isinstance(value, str):
            full = field.enum_type.values[0].name.removesuffix("UNSPECIFIED") + value.upper()
            return full if full in field.enum_type.values_by_name else value
        if field and field.message_type and isinstance(value, list | tuple):
            return [completed(each, field) for each in value]
        if field and field.message_type and isinstance(value, Mapping):
            return _with_full_enum_names(value, field.message_type)
        return value

    by_name, by_camel_case = descriptor.fields_by_name, descriptor.fields_by_camelcase_name
    return {
        name: completed(value, by_name.get(name) or by_camel_case.get(name)) for name, value in fields.items()
    }
