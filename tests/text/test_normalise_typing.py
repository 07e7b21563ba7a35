import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.text.normalise import spoken_form, spoken_words, typed_pieces
from crowdscribe.text.tags import has_gap


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Hello,world.It's ME!", "hello world it's me"),
        ("“Don’t,” she said—‘won´t’", "don't she said won't"),
        ("a well-known half_life", "a well known half life"),
        ("'tis the dogs' bone", "tis the dogs bone"),
        ("Mr. and Mrs Lee, Dr. Wu & Prof. Ng", "mister and missus lee doctor wu and professor ng"),
        ("on Main St. near St. Paul's", "on main street near saint paul's"),
        ("so [inaudible 00:12] then (laughs) <noise> *unclear* {um}", "so then"),
        ("he left (at last)", "he left at last"),
        ("Speaker 1: yes\nSPEAKER B: no S2: maybe", "yes no maybe"),
        ("Results. Sodium: Normal. Potassium: High.", "results sodium normal potassium high"),
        ("Doctor: Be patient: it takes time", "be patient it takes time"),
        ("Ana: Hi. Ben: Hi. Ana: Well? Ben: No.", "hi hi well no"),
        ("I told person one: stop.", "i told person one stop"),
        ("[00:12] [Speaker 1]: Yes. Speaker 2 (00:15): No.", "yes no"),
        ("pain (cough not improving) daily", "pain cough not improving daily"),
        ("Doctor: Any pain? Patient: No.", "any pain no"),
        ("doctor: any pain patient: no", "any pain no"),
        ("Dr. Ruiz: Hello.\nMaria: Hello.", "hello hello"),
        ("Nurse: I told the doctor: no.", "i told the doctor no"),
        ("Remember: Take two. One thing: rest.", "remember take two one thing rest"),
        ("an ST segment in MS, the st segment", "an s t segment in m s the s t segment"),
        ("Ms. Lee, ms lee and MS. Lee", "miss lee miss lee and miss lee"),
        ("DR SMITH OF ST PAUL", "doctor smith of saint paul"),
        ("Main St. is off 5th St.", "main street is off fifth street"),
        ("if a<b and c>d", "if a less than b and c greater than d"),
        ("Interviewer: why? The speaker: a man", "why the speaker a man"),
        ("None null NA nan", "none null na nan"),
        ("soft\u00adly\ufeff\u00a0ﬁne\u200bＯＮＥ", "softly fine one"),
        ("... ?! 🙂", ""),
    ],
)
def test_typing_becomes_the_words_that_were_spoken(typed, spoken):
    assert spoken_form(typed) == spoken


@pytest.mark.parametrize(
    ("typed", "language", "spoken"),
    [
        ("¿Qué año, Sra. Núñez?", "es", "qué año señora núñez"),
        ("Große Straße", "de", "große straße"),
        ("हिन्दी में।", "hi", "हिन्दी में"),
        ("مَرْحَبًا، بِكُمْ", "ar", "مَرْحَبًا بِكُمْ"),
        ("می\u200cخواهم", "fa", "می\u200cخواهم"),
        ("İzmir ISPARTA", "tr", "izmir ısparta"),
        ("Привет, МИР", "Mixed", "привет мир"),
        ("안녕 하세요.", "ko", "안녕 하세요"),
    ],
)
def test_accents_and_marks_survive_however_they_are_encoded(typed, language, spoken):
    assert spoken_form(typed, language) == spoken
    assert spoken_form(unicodedata.normalize("NFD", typed), language) == spoken


def test_scripts_without_spaces_split_into_characters_and_join_again():
    assert spoken_words("我用iPhone。好", "zh") == ["我", "用", "iphone", "好"]
    assert spoken_form("今天， 天气很好。", "zh") == "今天天气很好"
    assert spoken_words("วัน", "th") == ["วั", "น"]


FRAGMENTS = ["Mr.", "St.", " ", " ", "$5", "million", "4:00", "pm", "1", "½", "[", "]", "’", "-"]
FRAGMENTS += ["天", "。", "น้ำ", "\u0301", "a", "Z", ".", ",", "st", "\n", "「", "カ", "ｶﾞ", "%"]
FRAGMENTS += ["ms", "MS", "<", "~", "/", "Doctor:", "[?]", "a.m."]
TYPING = st.text(max_size=20) | st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)
LANGUAGES = st.sampled_from(["en", "es", "ja", "zh", "th", "Mixed"])


@given(TYPING, LANGUAGES)
def test_the_spoken_form_is_its_own_spoken_form(typed, language):
    spoken = spoken_form(typed, language)
    assert spoken_form(spoken, language) == spoken


@given(TYPING, LANGUAGES)
def test_the_typed_pieces_hold_exactly_the_spoken_words(typed, language):
    pieces = typed_pieces(typed, language)
    assert [word for piece in pieces for word in piece.words] == spoken_words(typed, language)


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Take 2.5 mg … ¿Son 2 pastillas?", "take two point five mg son dos pastillas"),
        ("Tengo 3 hijos. I have 3 kids.", "tengo tres hijos i have three kids"),
        ("La Sra. Ruiz vino. Dr. Lee was there.", "la señora ruiz vino doctor lee was there"),
    ],
)
def test_each_number_of_a_mixed_clip_is_read_in_the_language_around_it(typed, spoken):
    assert spoken_form(typed, "mixed") == spoken


def test_a_tag_is_a_gap_unless_it_names_a_sound_or_a_speaker():
    gaps = ["<garbled>", "{illegible}", "[too much noise to hear]", "[неразборчиво]", "(?)", "___"]
    others = ["[laughs]", "(background noise)", "[no speech]", "[Speaker 1]:", "[00:12]", "{um}"]
    assert [tag for tag in gaps + others if has_gap(f"{tag} we left")] == gaps
