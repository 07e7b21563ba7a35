import json
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.formats.writers.training import layouts
from crowdscribe.formats.writers.training.layouts import Example, Sound
from crowdscribe.formats.writers.training.splits import remarks, split_clips
from tests.formats.writers.passages import passage


def clips_of(places):
    return [passage("a", 0, who, f"c{at}", where) for at, (who, where) in enumerate(places)]


@given(st.lists(st.tuples(st.sampled_from([None, *"abcdef"]), st.sampled_from([None, *"wxyz"]))))
def test_nobody_can_be_in_two_splits_whoever_the_unnamed_are(places):
    clips = clips_of(places)
    split_of, splits = split_clips(clips), defaultdict(set)
    unnamed = {clip.source for clip in clips if not clip.speaker}
    for clip in clips:
        for voice in {clip.speaker, clip.source if clip.source in unnamed else None} - {None}:
            splits[voice].add(split_of[clip.clip])
    assert all(len(own) == 1 for own in splits.values())
    assert split_of == split_clips(clips[::-1])


def test_a_tenth_goes_to_dev_and_a_tenth_to_test():
    clips = clips_of((f"s{number % 50}", "talk") for number in range(200))
    split_of = split_clips(clips)
    assert Counter(split_of.values()) == {"train": 160, "dev": 20, "test": 20}
    assert not list(remarks(clips, split_of))


@pytest.mark.parametrize(
    ("speakers", "sizes", "remark"),
    [
        ("aaaa", {"train": 4}, "too few speakers for a dev or a test split"),
        ("aaab", {"train": 3, "test": 1}, "too few speakers for a dev split"),
        ("a" * 40 + "bc", {"train": 40, "dev": 1, "test": 1}, ""),
        ("aabbcc", {"train": 2, "dev": 2, "test": 2}, ""),
    ],
)
def test_few_speakers_still_fill_what_splits_they_can(speakers, sizes, remark):
    clips = clips_of((who, "talk") for who in speakers)
    split_of = split_clips(clips)
    said = " ".join(remarks(clips, split_of))
    assert Counter(split_of.values()) == sizes and remark in said and bool(said) == bool(remark)


def test_each_layout_has_its_splits_beside_the_whole():
    languages = {"train": "en", "dev": "es", "test": "fr"}
    examples = [
        Example(passage("a", 0, split, "c", language=code), split, lambda: Sound(b"", 1))
        for split, code in languages.items()
    ]

    def read(files):
        return {name: b"".join(chunks).decode().splitlines() for name, chunks in files}

    kaldi, nemo = read(layouts.kaldi_files(examples)), read(layouts.nemo_files(examples))
    whole, apart = (read(layouts.audiofolder_files(examples, by_split=b)) for b in (False, True))
    assert len(kaldi["text"]) == len(nemo["manifest.json"]) == 3
    assert [json.loads(line)["split"] for line in whole["train/metadata.jsonl"]] == list(languages)
    for (split, code), folder in zip(
        languages.items(), ["train", "validation", "test"], strict=True
    ):
        assert kaldi[f"{split}/utt2lang"] == [f"{split}-c {code}"]
        assert kaldi[f"{split}/spk2utt"] == [f"{split} {split}-c"]
        [row] = map(json.loads, nemo[f"{split}_manifest.json"])
        assert row["lang"] == code and row["audio_filepath"] in nemo
        [row] = map(json.loads, apart[f"{folder}/metadata.jsonl"])
        assert row["language"] == code and f"{folder}/{row['file_name']}" in apart
