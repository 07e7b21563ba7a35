"""One look for every form."""

import json
from functools import lru_cache
from typing import Any

from django.forms import RadioSelect
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.template.loader import render_to_string


class FormRenderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"

    def render(
        self, template_name: str, context: dict[str, Any], request: HttpRequest | None = None
    ) -> str:
        if template_name == RadioSelect.template_name:
            return _radio_buttons(json.dumps(context, default=str))
        return super().render(template_name, context, request)


@lru_cache(maxsize=256)
def _radio_buttons(context: str) -> str:
    """Each button takes four templates, and the workbench shows the same dozen with every clip."""
    return render_to_string(RadioSelect.template_name, json.loads(context)).strip()
