"""Lets an operation take JSON through a page's own form, so that the two have one set of rules."""

from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any, Literal, TypeVar

from django import forms
from django.http import QueryDict
from django.utils.html import strip_tags
from ninja import Field, Schema
from pydantic import ConfigDict, create_model

from crowdscribe.apps.api.problems import InvalidFields
from crowdscribe.apps.api.shapes import Id

Form = TypeVar("Form", bound=forms.BaseForm)


class Body(Schema):
    """A misspelled field is refused: ignored, it could launch a batch on the wrong terms."""

    model_config = ConfigDict(extra="forbid")


def body_for(
    name: str,
    *form_classes: Any,
    required: Collection[str] = (),
    **further: tuple[Any, str],
) -> type[Body]:
    """The forms' fields as a schema. `further` has the type and description of any others."""
    described = {
        key: (_type_of(field), _description(field))
        for form in form_classes
        for key, field in form.base_fields.items()
    }
    definitions: dict[str, Any] = {
        key: (kind, Field(... if key in required else None, description=about or None))
        for key, (kind, about) in (described | further).items()
    }
    return create_model(name, __base__=Body, **definitions)


def _type_of(field: forms.Field) -> Any:
    if isinstance(field, forms.ModelMultipleChoiceField):
        return list[Id]
    if isinstance(field, forms.ModelChoiceField):
        return Id | None
    if isinstance(field, forms.ChoiceField):
        choices: Any = field.choices
        values = tuple(str(value) for value, _ in choices if value or not field.required)
        one: Any = Literal[values] if values else str
        return list[one] if isinstance(field, forms.MultipleChoiceField) else one
    if isinstance(field, forms.BooleanField):
        return bool
    if isinstance(field, forms.IntegerField):
        kinds = {forms.DecimalField: Decimal, forms.FloatField: float}
        number = kinds.get(type(field), int)
        return number if field.required else number | None
    return str


def _description(field: forms.Field) -> str:
    label = f"{field.label}." if field.label and " " in str(field.label) else ""
    plain = (
        isinstance(field.initial, int | float | Decimal | str) and 0 < len(str(field.initial)) < 20
    )
    default = f"At first {str(field.initial).lower()}." if plain else ""
    return " ".join(filter(None, [label, strip_tags(str(field.help_text)), default]))


def validated(make: Callable[[Any], Form], body: Schema) -> Form:
    """The form as if a person had opened it, changed what the body names, and sent it."""
    given = body.model_dump(exclude_unset=True)
    data = QueryDict(mutable=True)
    for field in make(None):
        value = given.get(field.name, field.value())
        values = value if isinstance(value, list | tuple) else [value]
        data.setlist(field.name, ["" if each is None else str(each) for each in values])
        if value is None and field.widget_type in ("checkboxselectmultiple", "selectmultiple"):
            del data[field.name]
    return checked(make(data))


def checked(form: Form) -> Form:
    if not form.is_valid():
        errors = {name: [str(error) for error in own] for name, own in form.errors.items()}
        raise InvalidFields({name.replace("__all__", ""): own for name, own in errors.items()})
    return form
