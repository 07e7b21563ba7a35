"""The OpenAPI schema, arranged for the page that people read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Json = Mapping[str, Any]

_MOST_CHOICES = 24


class Row(NamedTuple):
    name: str
    kind: str
    required: bool
    about: str


class Entry(NamedTuple):
    method: str
    path: str
    operation: Json
    takes: list[tuple[str, list[Row]]]  # by where they go
    status: str
    gives: list[Row]
    gives_about: str


class Reference:
    def __init__(self, schema: Json) -> None:
        self._schema = schema

    def sections(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for path, operations in self._schema["paths"].items():
            for method, operation in operations.items():
                found[operation["tags"][0]].append(self._entry(method.upper(), path, operation))
        return dict(found)

    def _entry(self, method: str, path: str, operation: Json) -> Entry:
        query = [
            Row(each["name"], self._kind(each["schema"]), each["required"], _about(each["schema"]))
            for each in operation["parameters"]
            if each["in"] == "query"
        ]
        takes = [("Query", query)] if query else []
        for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
            place = "JSON body" if "json" in media_type else "Multipart form"
            takes.append((place, list(self._rows(content["schema"]))))
        status, response = min(operation["responses"].items())
        answer = response.get("content", {}).get("application/json", {}).get("schema", {})
        gives = list(self._rows(answer))
        path = path.removeprefix("/api/v1")
        return Entry(method, path, operation, takes, status, gives, response["description"])

    def _resolved(self, schema: Json) -> Json:
        """Without the indirection of a reference, or of a choice between one thing and null."""
        if "$ref" in schema:
            return self._resolved(
                self._schema["components"]["schemas"][schema["$ref"].split("/")[-1]]
            )
        choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
        return self._resolved(choices[0]) if choices else schema

    def _rows(self, schema: Json, prefix: str = "") -> Iterator[Row]:
        schema = self._resolved(schema)
        if "items" in schema:
            yield from self._rows(schema["items"], f"{prefix.removesuffix('.')}[].")
        for name, own in schema.get("properties", {}).items():
            yield Row(
                prefix + name, self._kind(own), name in schema.get("required", ()), _about(own)
            )
            yield from self._rows(own, f"{prefix}{name}.")

    def _kind(self, schema: Json) -> str:
        or_null = " or null" if {"type": "null"} in schema.get("anyOf", ()) else ""
        schema = self._resolved(schema)
        if "enum" in schema:
            values = [str(value) or '""' for value in schema["enum"]]
            shown = values if len(values) <= _MOST_CHOICES else [*values[:4], "… (see the schema)"]
            return " | ".join(shown) + or_null
        if "items" in schema:
            return f"list of {self._kind(schema['items'])}{or_null}"
        named = {"binary": "file", "date-time": "time"}.get(schema.get("format", ""))
        return f"{named or schema.get('type', 'any')}{or_null}"


def _about(schema: Json) -> str:
    default = schema.get("default")
    otherwise = "" if default in (None, "", [], {}) else f" Default: {str(default).lower()}."
    return f"{schema.get('description', '')}{otherwise}".strip()
