"""The words that turn a sentence into its opposite."""

from functools import lru_cache

from crowdscribe.text.equivalence.contractions import CONTRACTIONS

_NEGATIONS = {
    "ar": "لا لم لن ليس ليست ما بدون غير",
    "ca": "no mai res ningú cap sense ni tampoc",
    "da": "ikke nej aldrig ingen intet uden",
    "de": "nicht nein nie niemals nichts niemand kein keine keinen keinem keiner keines ohne weder",
    "en": "not no non never none nobody noone nothing nowhere neither nor without nope ain't aint",
    "es": "no nunca jamás jamas nada nadie ni ningún ningun ninguno ninguna sin tampoco",
    # Speech mostly drops "ne", which negates nothing alone.
    "fr": "pas non jamais rien personne aucun aucune sans ni guère",
    "hi": "नहीं नही न ना मत बिना",
    "id": "tidak tak bukan belum jangan tanpa",
    "it": "non no mai niente nulla nessuno nessuna nessun senza né",
    "nb": "ikke nei aldri ingen ingenting uten",
    "nl": "niet nee nooit geen niets niemand zonder noch",
    "pl": "nie nigdy nic nikt bez ani żaden żadna",
    "pt": "não nao nunca jamais nada ninguém nenhum nenhuma sem nem",
    "ro": "nu niciodată nimic nimeni fără nici",
    "ru": "не нет ни никогда ничего никто нельзя без",
    "sv": "inte ej nej aldrig ingen inget inga utan",
    "uk": "не ні немає ніколи нічого ніхто без",
    "vi": "không chưa chẳng đừng",
    "zh": "不 没 沒 无 無 未 别 別 非",
}


@lru_cache(maxsize=64)
def negations(language: str) -> frozenset[str] | None:
    """None for a language whose negations are not known."""
    if language not in _NEGATIONS:
        return None
    words = set(_NEGATIONS[language].split())
    if language == "en":
        words |= {
            short[0] for short, full in CONTRACTIONS.items() if len(short) == 1 and "not" in full[0]
        }
    return frozenset(words)
