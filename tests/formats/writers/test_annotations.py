"""ELAN's files as pympi reads them, NIST's as SCTK does, and JSON with words."""

import json
import subprocess
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi import Eaf

from crowdscribe.formats.timed.reader import read_timed
from tests.formats.writers.passages import AWKWARD, VISIT, passage, written


def as_eaf(entries, folder):
    (folder / "talk.eaf").write_bytes(written("eaf", entries))
    return Eaf(str(folder / "talk.eaf"))


def test_elan_has_tiers_for_each_speaker_and_one_of_remarks(tmp_path):
    eaf = as_eaf(VISIT, tmp_path)
    assert list(eaf.get_tier_names()) == [
        *["Dr Núñez", "Dr Núñez - words", "Ana", "Ana - words", "remarks"]
    ]
    assert eaf.get_annotation_data_for_tier("Ana") == [(4500, 5700, "Me duele mucho.")]
    assert eaf.get_annotation_data_for_tier("Ana - words") == [
        *[(4500, 4740, "me"), (4740, 5220, "duele"), (5220, 5700, "mucho")]
    ]
    assert eaf.get_annotation_data_for_tier("remarks") == [
        (10_000, 25_000, "not transcribed"),
        (3_661_000, 3_662_800, "unchecked machine draft"),
    ]
    assert eaf.get_child_tiers_for("Ana") == ["Ana - words"]
    assert eaf.get_parameters_for_tier("Ana")["PARTICIPANT"] == "Ana"
    assert eaf.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./a%20talk.wav"


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(AWKWARD, st.floats(0, 2), st.sampled_from([None, "remarks"]) | AWKWARD),
        max_size=5,
    ),
    st.sampled_from([0, 0.4]),
)
def test_elan_keeps_every_word_within_its_utterance_and_nothing_overlaps(
    tmp_path_factory, clips, pace
):
    passages = [passage(*clip, pace=pace) for clip in clips]
    eaf, found = as_eaf(passages, tmp_path_factory.getbasetemp()), []
    for name in eaf.get_tier_names():
        own = eaf.get_annotation_data_for_tier(name)
        assert all(a < b for a, b, _ in own) and all(a[1] <= b[0] for a, b in pairwise(own))
        if parent := eaf.get_parameters_for_tier(name).get("PARENT_REF"):
            around = eaf.get_annotation_data_for_tier(parent)
            assert all(any(c <= a and b <= d for c, d, _ in around) for a, b, _ in own)
            found += [text for *_, text in own]
    assert sorted(found) == sorted(word.text for one in passages for word in one.words)


@pytest.fixture
def sctk(program, tmp_path):
    def run(*arguments, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        command = [program("sctk"), *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True, errors="replace")

    return run


def test_sclite_scores_against_the_stm_and_passes_over_its_hole(sctk):
    heard = [passage("Good evening.", 1), *VISIT[1:3], passage("In the hole.", 12), *VISIT[4:]]
    files = {"said": written("stm", VISIT), "heard": written("ctm", heard)}
    assert "Validated" in sctk("stmValidator", "-i", "said", **files)
    report = sctk(
        "sclite", "-r", "said", "stm", "-h", "heard", "ctm", "-o", "rsum", "lur", "stdout"
    )
    total = next(line for line in report.splitlines() if "| Sum" in line)
    assert total.replace("|", " ").split()[1:7] == ["5", "14", "13", "1", "0", "0"]
    assert "Unchecked" in report
    assert (
        b"talk 1 Dr_N\xc3\xba\xc3\xb1ez 3661.000 3661.800 <unchecked> since when\n" in files["said"]
    )


def test_md_eval_finds_the_one_turn_that_has_the_wrong_speaker(sctk):
    mistaken = [*VISIT[:2], replace(VISIT[2], speaker="Dr Núñez"), *VISIT[3:]]
    files = {"said": written("rttm", VISIT), "heard": written("rttm", mistaken)}
    report = " ".join(sctk("md-eval", "-r", "said", "-s", "heard", **files).split())
    assert "SCORED SPEAKER TIME = 5.60 secs" in report
    assert "SPEAKER ERROR TIME = 1.20 secs" in report


def test_any_name_is_one_field_and_no_two_speakers_become_one(sctk):
    names = ["a b", "a\nb", "A_b", ";; x", "<NA>", "unknown", None, "\u2028", "a\u3000b"]
    passages = [
        passage("{ a / b } ;; <c>\nd", at, name, recording=";; my\ntalk")
        for at, name in enumerate(names)
    ]
    passages.append(passage("Over their own turn.", 0.2, names[0], recording=";; my\ntalk"))
    stm, rttm = written("stm", passages), written("rttm", passages)
    assert "Validated" in sctk("stmValidator", "-i", "stm", stm=stm)
    assert "ERROR" not in sctk("rttmValidator", "-f", "-p", "-i", "rttm", rttm=rttm)
    turns = [line.split() for line in rttm.decode().splitlines()]
    rows = [line.split() for line in stm.decode().splitlines() if not line.startswith(";;")]
    assert len(turns) == len({turn[7].lower() for turn in turns}) == len(names) == len(rows) - 1
    assert {(turn[1], turn[7]) for turn in turns} == {(row[0], row[2]) for row in rows}


def test_json_has_written_words_marks_and_comes_back_as_a_draft(tmp_path):
    (tmp_path / "talk.json").write_bytes(content := written("json", VISIT, 4000))
    whole = json.loads(content)
    assert (whole["duration"], whole["language"]) == (4000, "en")
    assert whole["missing"] == [{"start": 10, "end": 25, "cause": "not transcribed"}]
    assert [one["unchecked"] for one in whole["segments"]] == [False] * 3 + [True] * 2
    second = whole["segments"][1]
    assert (second["text"], second["spoken"]) == (VISIT[1].readable, "take twenty five of them")
    assert [word["word"] for word in second["words"]] == ["Take", "25", "of", "them."]
    number = second["words"][1]
    assert (number["start"], number["end"]) == pytest.approx((2.4, 3.36))
    phrases = read_timed(tmp_path / "talk.json").phrases[""]
    assert [(word.text, word.speaker) for phrase in phrases for word in phrase.words] == [
        (word["word"], one["speaker"]) for one in whole["segments"] for word in one["words"]
    ]
