import subprocess
import sys

CALLEE = """
from crowdscribe.compiling import compiled

@compiled()
def cost():
    return {}
"""
CALLER = """
from callee import cost
from crowdscribe.compiling import compiled

@compiled()
def search():
    return cost() + 1

print(search(), "loaded" if search.stats.cache_hits else "compiled")
"""


def test_compiled_code_is_kept_until_a_file_that_it_calls_changes(tmp_path):
    def run():
        return subprocess.check_output([sys.executable, "-B", tmp_path / "caller.py"], text=True)

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(), run()] == ["2 compiled\n", "2 loaded\n"]
    (tmp_path / "callee.py").write_text(CALLEE.format(20))
    assert run() == "21 compiled\n"
