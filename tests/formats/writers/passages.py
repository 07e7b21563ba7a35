"""Transcripts for the writers' tests, and the files that are made of them."""

from dataclasses import replace

from hypothesis import strategies as st

from crowdscribe.formats.writers.catalogue import FORMATS
from crowdscribe.formats.writers.files import Source, joint_file, source_files
from crowdscribe.formats.writers.marks import UNTRANSCRIBED, Mark
from crowdscribe.formats.writers.passage import Passage, TimedWord, evenly_timed
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words

AWKWARD_PIECES = [
    *"aA é北_\n\r\t\0\x0b\x1b\x85\u2028\uffff<>&\"'{/(",
    ";;",
    "]]>",
    "<w:p>",
    "&amp;",
]
AWKWARD = st.lists(st.sampled_from(AWKWARD_PIECES), max_size=5).map(lambda own: "x" + "".join(own))


def passage(text, start=0.0, speaker=None, clip="clip", recording="talk", spans=None, **others):
    words = spoken_words(text, others.get("language", "en"))
    spans = spans or evenly_timed(words, others.pop("pace", 0.4) * len(words))
    timed = [TimedWord(w, start + a, start + b) for w, (a, b) in zip(words, spans, strict=True)]
    end = timed[-1].end if timed else start + 1
    made = Passage(clip, recording, start, end, speaker, "en", join_words(words), text, words=timed)
    return replace(made, **others)


VISIT = [
    passage("Good morning.", 1, "Dr Núñez", "one"),
    passage("Take 25 [laughs] of them.", 2, "Dr Núñez", "two"),
    passage("Me duele mucho.", 4.5, "Ana", "three", language="es"),
    Mark(UNTRANSCRIBED, "talk", "four", 10, 25),
    passage("Since when?", 3661, "Dr Núñez", "five", unchecked=True),
    passage("Tell me.", 3662, "Dr Núñez", "six", unchecked=True),
]


def written(file_format, entries, seconds=0, remarks=None):
    if FORMATS[file_format].file_for_each_source:
        source = Source("talk", seconds, entries, "a talk.wav")
        [file] = source_files(file_format, [source], ([] if remarks is None else remarks).append)
    else:
        file = joint_file("", file_format, entries)
    return b"".join(file.chunks)
