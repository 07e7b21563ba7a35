"""How often a subtitle's lines and cues break inside a word, in a text that people have segmented.

The file has a sentence on each line, with a bar between its words. The words' times are made up.
"""

import argparse
from itertools import accumulate
from pathlib import Path

from crowdscribe.formats.writers.passage import Passage, TimedWord
from crowdscribe.formats.writers.subtitles.cues import cues_of
from crowdscribe.formats.writers.subtitles.files import to_srt
from crowdscribe.text.normalise import spoken_words

SECONDS_EACH = {"th": 0.1, "zh": 0.22}  # of a character
LONGEST_WORD = 12  # characters. Corpora also count an institute's whole name as one.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("language", choices=SECONDS_EACH)
parser.add_argument("sentences", type=Path)
given = parser.parse_args()
pace, breaks, inside = SECONDS_EACH[given.language], 0, []
for sentence in given.sentences.read_text(encoding="utf-8").splitlines():
    text, words = sentence.replace("|", ""), "".join(sentence.replace(" ", "|").split()).split("|")
    said = spoken_words(text, given.language)
    timed = [TimedWord(word, at * pace, (at + 1) * pace) for at, word in enumerate(said)]
    passage = Passage("", "", 0, len(said) * pace, None, given.language, "", text, words=timed)
    blocks = to_srt(cues_of(passage)).strip().split("\n\n")
    lines = ["".join(line.split()) for block in blocks for line in block.split("\n")[2:]]
    ends = list(accumulate(map(len, words)))
    for place in accumulate(map(len, lines[:-1])):
        breaks += 1
        if place not in ends:
            inside.append(next(word for word, end in zip(words, ends, strict=True) if end > place))
short = sum(len(word) <= LONGEST_WORD for word in inside)
print(
    f"{breaks} breaks: {len(inside) / breaks:.1%} inside a word, {short / breaks:.1%} a short one"
)
