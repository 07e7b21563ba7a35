"""One clip's hiding: finding the stretches that its texts call for, and applying them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from django.db.models import Q, QuerySet

from crowdscribe.apps.corpus.clip_audio import toned_sound
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.privacy.clip_texts import ANSWER, CORRECTION, ClipTexts, Text
from crowdscribe.apps.privacy.models import Stretch
from crowdscribe.apps.privacy.originals import DRAFT, TIMING, Cell, original_draft
from crowdscribe.apps.privacy.rules import Rules
from crowdscribe.formats import draft
from crowdscribe.redaction.drafts import draft_matches, hidden_draft
from crowdscribe.redaction.terms import Match
from crowdscribe.redaction.timeline import Span, Timeline, draft_tokens
from crowdscribe.redaction.tokens import Token
from crowdscribe.redaction.tone import MARGIN, toned_parts
from crowdscribe.redaction.typed_tags import within_reach

_NEXT_CLIP_WITHIN = 3  # seconds, for a phrase to run on into it


def stretches_near(clip: Clip) -> QuerySet[Stretch]:
    """Of whichever channel: microphones hear each other."""
    own = Q(clip=clip)
    if clip.recording_id:
        own |= Q(
            recording=clip.recording_id, start__lt=clip.end + MARGIN, end__gt=clip.start - MARGIN
        )
    return Stretch.objects.filter(own).order_by("start", "pk")


class HiddenClip:
    def __init__(self, texts: ClipTexts, rules: Rules, fresh: Cell | None) -> None:
        """`fresh` has just been written, so its tags hold even where a stretch was shown again."""
        self.texts, self.clip, self.rules, self.fresh = texts, texts.clip, rules, fresh
        self.stretches = list(stretches_near(self.clip))

    @cached_property
    def timed(self) -> Timeline | None:
        """By the draft, or else by a transcript that has been aligned with the sound."""
        timing = self.texts.originals.behind(Cell(TIMING, self.clip.pk), "")
        for words in filter(None, [self.texts.draft, timing and draft.Draft.from_json(timing)]):
            if timeline := Timeline.of_draft(words, self.clip.language, 0, self.clip.seconds):
                return timeline
        return None

    @cached_property
    def _found(self) -> list[tuple[Text, list[Match]]]:
        """Each text, with the terms and tags in it."""
        finder, language = self.rules.finder, self.clip.language
        whole = [one for one in self._own_unplaced() if not one.shown]
        # Whoever heard nothing but a tone has found nothing.
        heard = (text for text in self.texts.transcripts if not any(map(text.heard_as_tone, whole)))
        found = [pair for text in heard for pair in self._matches(text)]
        if words := self.texts.draft:
            text = Text(Cell(DRAFT, self.clip.pk), draft_tokens(words, language)[0], language)
            found.insert(0, (text, draft_matches(words, finder, language)))
        return found

    def _matches(self, text: Text) -> Iterator[tuple[Text, list[Match]]]:
        """A requester's tags hide all that they stand for, and a transcriber's have a limit."""
        finder = self.rules.finder
        matches = finder.matches(text.original, text.tokens)
        if text.cell and text.cell.column == ANSWER and _has_tag(text.tokens):
            narrowed = within_reach(text.original, self._fullest_text, text.language)
            if narrowed != text.original:
                matches, other = [m for m in matches if m.term], replace(text, original=narrowed)
                yield other, finder.matches(other.original, other.tokens)
        yield text, matches

    @cached_property
    def _fullest_text(self) -> str:
        if self.texts.draft and self.texts.draft.words:
            return self.texts.draft.text
        return max((text.original for text in self.texts.transcripts), key=len)

    def find_stretches(self) -> list[Stretch]:
        """Store those that are new, and return them with any that have gone."""
        if not self.clip.audio:
            return []
        if not self.timed:
            return list(self._all_of_it())
        outgrown = [
            one
            for one in self._own_unplaced()
            if not (one.shown or any(text.heard_as_tone(one) for text in self.texts.transcripts))
        ]
        self.stretches = [one for one in self.stretches if one not in outgrown]
        Stretch.objects.filter(pk__in=[one.pk for one in outgrown]).delete()
        new = list(self._run_on())
        for text, matches in self._found:
            new += self._placed(self.timed, text, matches)
        return [*outgrown, *new]

    def _placed(self, timeline: Timeline, text: Text, matches: list[Match]) -> Iterator[Stretch]:
        for match in matches:
            hidden = [self._span(one) for one in self.stretches if not (one.shown or one.unplaced)]
            time = timeline.locate(text.tokens, match.places, hidden)
            if time and not self._was_shown(text, match, timeline):
                yield self._add(match, *time)

    def _run_on(self) -> Iterator[Stretch]:
        """Terms that begin in one clip and end in the next."""
        clip, finder, own = self.clip, self.rules.finder, self.texts.draft
        if not (finder and own and clip.recording):
            return
        clips = clip.recording.clips.filter(channel=clip.channel, replaced=False).exclude(
            pk=clip.pk
        )
        clips = clips.filter(
            start__lt=clip.end + _NEXT_CLIP_WITHIN, end__gt=clip.start - _NEXT_CLIP_WITHIN
        )
        near = [clip, *clips.select_related("draft").prefetch_related("originals")]
        words = [
            word._replace(start=word.start + offset, end=word.end + offset)
            for one in sorted(near, key=lambda one: one.start)
            for offset in [one.start - clip.start]
            for word in (original_draft(one) or draft.Draft(())).words
            if word.start is not None and word.end is not None
        ]
        joint, reach = draft.Draft(tuple(words)), (words[0].start, words[-1].end) if words else ()
        timeline = reach and Timeline.of_draft(joint, clip.language, reach[0] or 0, reach[1] or 0)
        if timeline and len(near) > 1:
            text = Text(None, draft_tokens(joint, clip.language)[0], clip.language)
            for match in finder.matches(text.original, text.tokens):
                start, end = timeline.time_of(text.tokens, match.places)
                if start < 0 < end or start < clip.seconds < end:
                    yield from self._placed(timeline, text, [match])

    def _all_of_it(self) -> Iterator[Stretch]:
        marked = len(self._spans())
        for text, matches in self._found:
            # Tags stand for the tones that the clip has, unless there are more of them.
            typed = [match for match in matches if match.term is None][marked:]
            for match in [*(match for match in matches if match.term), *typed]:
                known = (one.term_id for one in self._own_unplaced() if not one.shown)
                if match.term not in known and not self._was_shown(text, match, None):
                    yield self._add(match, 0, self.clip.seconds, unplaced=True)

    def _own_unplaced(self) -> list[Stretch]:
        place = (True, self.clip.start, self.clip.end)
        return [one for one in self.stretches if (one.unplaced, one.start, one.end) == place]

    def _was_shown(self, text: Text, match: Match, timeline: Timeline | None) -> bool:
        """A tag was perhaps typed for any tone. A term is shown again only for its own sake."""
        if match.term is None and text.cell == self.fresh:
            return False
        shown = [
            self._span(one)
            for one in self.stretches
            if one.shown and match.term in (None, one.term_id)
        ]
        if not (shown and timeline):
            return bool(shown)
        return any(span.covers(*timeline.time_of(text.tokens, match.places)) for span in shown)

    def _add(self, match: Match, start: float, end: float, *, unplaced: bool = False) -> Stretch:
        clip = self.clip
        stretch = Stretch.objects.create(
            project=self.rules.project,
            recording_id=clip.recording_id,
            clip=None if clip.recording_id else clip,
            start=clip.start + start,
            end=clip.end if unplaced else clip.start + end,
            tag=match.tag,
            source=Stretch.Source.TERM if match.term else Stretch.Source.TYPED,
            term_id=match.term,
            unplaced=unplaced,
        )
        self.stretches.append(stretch)
        return stretch

    def _span(self, stretch: Stretch, text: Text | None = None) -> Span:
        start, end = stretch.start - self.clip.start, stretch.end - self.clip.start
        as_tone = text is not None and text.heard_as_tone(stretch)
        return Span(start, end, stretch.tag, stretch.term_id, as_tone)

    def _spans(self, text: Text | None = None) -> list[Span]:
        """The stretches that say which words to hide."""
        placed = (one for one in self.stretches if not (one.shown or one.unplaced))
        spans = (self._span(one, text) for one in placed)
        seconds = self.clip.seconds
        return [
            span._replace(start=max(span.start, 0), end=min(span.end, seconds))
            for span in spans
            if span.covers(0, seconds)
        ]

    @property
    def lacks_times(self) -> bool:
        """An aligner could narrow what is hidden, and has not tried."""
        tried = self.texts.originals.behind(Cell(TIMING, self.clip.pk), "") is not None
        hidden = self._spans() or any(not one.shown for one in self._own_unplaced())
        return bool(hidden and self.clip.audio and not self.timed and not tried)

    def apply(self) -> bool:
        """Whether its sound has changed, or a text that was there before."""
        clip, texts = self.clip, self.texts
        hidden = [(one.start, one.end) for one in self.stretches if not one.shown]
        sound = clip.audio and toned_sound(
            str(clip.audio), toned_parts(hidden, clip.start, clip.seconds)
        )
        if toned := bool(sound) and sound != str(clip.audio):
            Clip.objects.filter(pk=clip.pk).update(audio=sound)
        if texts.draft:
            texts.store_draft(self._hidden_draft(texts.draft))
        texts.store_gold(self._hidden)
        texts.store_answers(self._hidden, self.rules.hidden)
        if changed := toned or bool(texts.changed - {self.fresh}):
            Draft.objects.filter(pk=clip.pk).update(likelihoods={}, likelihoods_key="")
        texts.store_consensus(self._hidden, outdated=changed)
        return changed or Cell(CORRECTION, clip.pk) in texts.changed - {self.fresh}

    @cached_property
    def _untimed(self) -> tuple[Timeline, list[Span]]:
        """With no times, what one text hides is hidden at the same place in the others."""
        texts = sorted((text for text, _ in self._found), key=lambda text: _has_tag(text.tokens))
        timeline = Timeline.in_order(next((text.tokens for text in texts if text.tokens), []))
        spans: list[Span] = []
        for text, matches in self._found:
            for match in matches:
                if not self._was_shown(text, match, None) and (
                    time := timeline.locate(text.tokens, match.places, spans)
                ):
                    spans.append(Span(*time, match.tag, match.term))
        return timeline, spans

    def _placing(self, text: Text) -> tuple[Timeline, list[Span]]:
        if self.timed:
            return self.timed, self._spans(text)
        unheard = [span for span in self._spans(text) if not span.heard_as_tone]
        if unheard and not _has_tag(text.tokens):  # Any of its words may be in that stretch.
            own = Timeline.in_order(text.tokens)
            return own, [Span(own.start, own.end, unheard[0].tag)]
        return self._untimed

    def _terms_in(self, text: Text, matches: list[Match]) -> dict[int, Match]:
        terms = (one for one in matches if one.term and not self._was_shown(text, one, self.timed))
        return {at: match for match in terms for at in match.places}

    def _hidden(self, text: Text) -> str:
        timeline, spans = self._placing(text)
        terms = self._terms_in(text, self.rules.finder.matches(text.original, text.tokens))
        whole = text.whole and self.timed is not None
        return timeline.hidden(text.original, text.tokens, spans, terms, whole=whole)

    def _hidden_draft(self, words: draft.Draft) -> draft.Draft:
        text, matches = self._found[0]
        owners = [*draft_tokens(words, self.clip.language)[2], len(words.words)]
        timeline, spans = self._placing(text)
        tags, unmarked = timeline.tags(text.tokens, spans, self._terms_in(text, matches))
        return hidden_draft(
            words,
            {owners[at]: tag for at, tag in tags.items()},
            [(owners[at], span) for at, span in unmarked if self.timed],
            self.rules.is_in,
        )


def _has_tag(tokens: list[Token]) -> bool:
    return any(token.tag for token in tokens)
