"""The adaptation methods, each a sequence of passes over the speech."""

from collections.abc import Mapping

from crowdscribe.engines.interface import Pass, Recipe

GLOBAL_MLLR = Pass("GLOBAL_MLLR", "global MLLR")
PHONE_MLLR = Pass("PHONE_MLLR", "MLLR per base phone")
MAP = Pass("MAP", "MAP", has_prior=True)
STRUCTURED_MAP = Pass("STRUCTURED_MAP", "structured MAP", has_prior=True)

RECIPES: Mapping[str, Recipe] = {
    "best": Recipe((GLOBAL_MLLR, PHONE_MLLR, STRUCTURED_MAP), fits_band=True),
    "global": Recipe((GLOBAL_MLLR,)),
    "per-phone": Recipe((PHONE_MLLR,)),
    "map": Recipe((PHONE_MLLR, PHONE_MLLR, MAP)),
}
RECIPES_VERSION = 2  # raise it when an estimate changes
