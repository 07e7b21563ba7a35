"""English contractions, each with the words that it may stand for."""

from collections import defaultdict

Wording = tuple[str, ...]

_NEGATED = "do does did is are was were has have had could would should must need might"
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}
_SINGULAR = "he she it that there here what who where how"
_ENDINGS = {  # what each stands for, and the words that take it
    "m": ("am", "i"),
    "re": ("are", "you we they who"),
    "ve": ("have", "i you we they who could would should must might"),
    "ll": ("will", "i you he she it we they that there who"),
    "d": ("would had", "i you he she it we they that there who"),
    "s": ("is has", _SINGULAR),
}
# Without its apostrophe, each of these is another word.
_OTHER_WORDS = frozenset(
    ["were", "well", "ill", "hell", "shell", "id", "shed", "wed", "its", "whore", "lets"]
)


def _contractions() -> dict[Wording, list[Wording]]:
    full: defaultdict[Wording, list[Wording]] = defaultdict(list)
    negated = {f"{verb}n't": f"{verb} not" for verb in _NEGATED.split()} | _IRREGULAR
    for short, words in (negated | {"let's": "let us", "ain't": "ain't"}).items():
        full[(short,)].append(tuple(words.split()))
    for ending, (verbs, subjects) in _ENDINGS.items():
        for subject in subjects.split():
            for verb in verbs.split():
                full[(f"{subject}'{ending}",)].append((subject, verb))
                # "She's not" and "she isn't" have no word in common.
                others = [(subject, short) for short in negated if negated[short] == f"{verb} not"]
                for short_form in [(f"{subject}'{ending}", "not"), *others]:
                    full[short_form].append((subject, verb, "not"))
    for marked, wordings in list(full.items()):
        bare = tuple(word.replace("'", "") for word in marked)
        if _OTHER_WORDS.isdisjoint(bare):
            full[bare] = wordings
    return dict(full)


CONTRACTIONS = _contractions()
