"""A part of one recording, to which a launch keeps."""

from dataclasses import dataclass
from typing import Self

from django import forms
from django.db.models import F, QuerySet
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip, Recording


class _Address(forms.Form):
    recording = forms.IntegerField()
    start = forms.FloatField(min_value=0)
    end = forms.FloatField(min_value=0)


@dataclass(frozen=True)
class Part:
    recording: Recording
    start: float
    end: float

    @classmethod
    def asked_for(cls, project: Project, query: QueryDict) -> Self | None:
        """A broken address must not open the form for the whole project."""
        if "recording" not in query:
            return None
        if not (address := _Address(query)).is_valid():
            raise Http404
        given = address.cleaned_data
        recording = get_object_or_404(project.recordings, pk=given["recording"])
        return cls(recording, given["start"], given["end"])

    def among(self, clips: QuerySet[Clip]) -> QuerySet[Clip]:
        own = clips.filter(recording=self.recording).alias(middle=(F("start") + F("end")) / 2)
        return own.filter(middle__gte=self.start, middle__lte=self.end)
