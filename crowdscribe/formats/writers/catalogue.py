"""Every format that transcripts are written in, and what each needs."""

from typing import NamedTuple

TABLES, TEXT, SUBTITLES = "Tables", "To read", "Subtitles"
ANNOTATIONS, TRAINING = "For other tools", "Training sets, with audio"


class Format(NamedTuple):
    label: str
    group: str
    about: str
    extension: str = ""  # none for a folder
    times_words: bool = False
    file_for_each_source: bool = False


def _of_each_source(label: str, group: str, about: str, extension: str) -> Format:
    return Format(label, group, about, extension, times_words=True, file_for_each_source=True)


FORMATS = {
    "docx": Format("Word", TEXT, "Paragraphs with speakers and times", "docx"),
    "txt": Format("Plain text", TEXT, "A line for each clip, with the speakers", "txt"),
    "paragraphs": Format("Paragraphs", TEXT, "A text file, with speakers and times", "txt"),
    "srt": _of_each_source("SRT", SUBTITLES, "For video players", "srt"),
    "vtt": _of_each_source("WebVTT", SUBTITLES, "For the web", "vtt"),
    "tsv": Format("TSV", TABLES, "A row for each clip or answer", "tsv"),
    "csv": Format("CSV", TABLES, "The same, for Excel", "csv"),
    "jsonl": Format("JSON Lines", TABLES, "The same, for scripts", "jsonl"),
    "json": _of_each_source("JSON", ANNOTATIONS, "Each word, with its time and confidence", "json"),
    "eaf": _of_each_source("ELAN", ANNOTATIONS, "Tiers of utterances and words", "eaf"),
    "textgrid": _of_each_source("TextGrid", ANNOTATIONS, "The same, for Praat", "TextGrid"),
    "ctm": Format("CTM", ANNOTATIONS, "Timed words, for sclite", "ctm", times_words=True),
    "stm": Format("STM", ANNOTATIONS, "A reference, for sclite", "stm"),
    "rttm": Format("RTTM", ANNOTATIONS, "Who speaks when, with no text", "rttm"),
    "kaldi": Format("Kaldi", TRAINING, "Data directories, also for ESPnet and lhotse"),
    "nemo": Format("NeMo", TRAINING, "Manifests and WAV files"),
    "audiofolder-splits": Format("Hugging Face", TRAINING, "A folder of FLAC for each split"),
    "audiofolder": Format("Hugging Face, whole", TRAINING, "With the split as a column"),
}
OTHER_NAMES = {
    "webvtt": "vtt",
    "text": "txt",
    "word": "docx",
    "elan": "eaf",
    "huggingface": "audiofolder",
}
