"""The other end of `Site.call`."""

import gc
import json
import sys
from pkgutil import resolve_name

from crowdscribe.platform.startup import open_site

if __name__ == "__main__":
    gc.set_threshold(20_000)  # As the command sets it.
    open_site(inline_jobs=True)
    print(json.dumps(resolve_name(sys.argv[1])(*json.loads(sys.argv[2]))))
