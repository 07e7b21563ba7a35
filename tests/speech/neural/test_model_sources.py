"""Where a model comes from: a folder, or a stand-in for the hub on loopback."""

import hashlib
import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import constants, hf_api
from safetensors.numpy import save

from crowdscribe.engines.neural.languages import LanguageError
from crowdscribe.engines.registry import PARAKEET, WHISPER, default_model_name, drafting_model
from crowdscribe.errors import InputError
from tests.speech.conftest import RECORDING
from tests.speech.test_commands import rows_of, run

NAME, FIRST, SECOND = "someone/model", "1" * 40, "2" * 40
INDEX = "model.safetensors.index.json"
SHARDS = {f"model-{n}.safetensors": save({f"w{n}": np.full(50_000, n)}) for n in (1, 2)}
NEEDED = SHARDS | {
    name: json.dumps(content).encode()
    for name, content in {
        "config.json": {"model_type": "whisper"},
        "generation_config.json": {"lang_to_id": {"<|en|>": 1, "<|es|>": 2}},
        "preprocessor_config.json": {},
        "tokenizer.json": {"model": {}},
        INDEX: {"weight_map": dict(zip(["w1", "w2"], SHARDS, strict=True))},
    }.items()
}
SPARE = {"pytorch_model.bin": b"1", "modeling.py": b"2", "model.fp16.safetensors": b"3"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append((self.command, path, self.headers["User-Agent"]))
        revision = FIRST if FIRST in path else hub.revision
        file, headers = path.rpartition("/")[2], {"X-Repo-Commit": revision}
        if NAME not in path:
            status, body, headers = 404, b"", {"X-Error-Code": "RepoNotFound"}
        elif path.startswith("/api/"):
            listed = [{"rfilename": name} for name in hub.files]
            status, body = (
                200,
                json.dumps({"id": NAME, "sha": revision, "siblings": listed}).encode(),
            )
        else:
            status, body = 403 if file == hub.refused else 200, hub.files[file]
        self.send_response(status)
        headers |= {"Content-Length": len(body), "ETag": hashlib.sha256(body).hexdigest()}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_): ...


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.revision, server.refused = NEEDED | SPARE, FIRST, None
        server.requests = []
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": False,
            "DOWNLOAD_CHUNK_SIZE": 100_000,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetched(hub):
    paths = (path for method, path, _ in hub.requests if method == "GET" and "resolve" in path)
    return {path.rpartition("/")[2] for path in paths}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    for name, content in NEEDED.items():
        (tmp_path / "model" / name).write_bytes(content)
    return tmp_path / "model"


def test_the_first_use_fetches_what_is_needed_and_later_ones_nothing(hub):
    reports = []
    model = drafting_model(NAME, "Spanish", lambda *report: reports.append(report))
    assert (model.revision, model.language, fetched(hub)) == (FIRST, "es", set(NEEDED))
    total = sum(map(len, SHARDS.values()))
    assert (reports[0], reports[-1]) == ((0, total), (total, total))
    assert len(reports) > 5
    assert reports == sorted(reports)
    assert not any("torch" in agent or "agent" in agent for _, _, agent in hub.requests)
    hub.requests.clear()
    assert drafting_model(NAME, "es") == model
    assert hub.requests == []


def test_a_command_is_told_the_size(hub, capsys):
    drafting_model(NAME, "en")
    assert capsys.readouterr() == ("", "Downloading someone/model (800kB), once\n")


def test_a_recorded_revision_is_fetched_though_the_hub_has_moved_on(hub):
    hub.revision = SECOND
    newest, recorded = drafting_model(NAME, "en"), drafting_model(NAME, "en", revision=FIRST)
    assert (newest.revision, recorded.revision) == (SECOND, FIRST)
    assert newest.fingerprint != recorded.fingerprint


@pytest.mark.parametrize(
    ("changes", "language", "cause"),
    [
        ({"config.json": b'{"model_type": "llama"}'}, "en", "neither a Parakeet TDT nor a Whisper"),
        ({"config.json": None}, "en", "lacks config.json"),
        ({INDEX: None}, "en", "lacks model.safetensors; weights in other formats"),
        ({INDEX: b'{"weight_map": {"w": "pytorch_model.bin"}}'}, "en", "must name safetensors"),
        ({INDEX: b'{"weight_map": {"w": "../a.safetensors"}}'}, "en", "must name safetensors"),
        ({"model-2.safetensors": None}, "en", "lacks model-2.safetensors"),
        ({"tokenizer.json": None}, "en", "lacks tokenizer.json"),
        ({}, "zu", "does not know Zulu"),
        ({"generation_config.json": b"{}"}, "mixed", "does not know mixed speech"),
    ],
)
def test_a_model_that_will_not_serve_is_refused_before_its_weights(hub, changes, language, cause):
    hub.files = {name: content for name, content in (hub.files | changes).items() if content}
    with pytest.raises(InputError, match=cause):
        drafting_model(NAME, language)
    assert all(name.endswith(".json") for name in fetched(hub))


def test_a_download_that_failed_goes_on_from_its_whole_files(hub):
    hub.refused = "model-2.safetensors"
    with pytest.raises(InputError, match=r"could not be downloaded.*bring FOLDER here"):
        drafting_model(NAME, "en")
    hub.refused = None
    assert drafting_model(NAME, "en").revision == FIRST


def test_offline_it_says_how_to_bring_a_folder(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=f"HF_HUB_OFFLINE is set.*hf download {PARAKEET}"):
        drafting_model(None, "en")
    assert hub.requests == []


def test_so_it_does_when_the_hub_does_not_answer(hub, monkeypatch):
    monkeypatch.setattr(Hub, "do_GET", lambda _: None)
    with pytest.raises(InputError, match=r"could not be downloaded.*bring FOLDER here"):
        drafting_model(NAME, "en")


def test_an_unknown_name_is_told(hub):
    with pytest.raises(InputError, match="no folder has this name, and no public model"):
        drafting_model("someone/else", "en")


@pytest.mark.parametrize("name", ["modle", "./a/b", "/a/b", "~/b", "a/b/c", "a/b/", "model/secret"])
def test_a_mistyped_folder_is_not_sent_to_the_hub(hub, folder, monkeypatch, name):
    monkeypatch.chdir(folder.parent)
    with pytest.raises(InputError, match="no such folder"):
        drafting_model(name, "en")
    assert hub.requests == []


@pytest.mark.parametrize("name", NEEDED)
def test_a_folder_with_a_file_cut_short_or_missing_is_refused(folder, name):
    (folder / name).write_bytes(NEEDED[name][:-1])
    with pytest.raises(InputError, match=f"{name}: it is damaged"):
        drafting_model(folder, "en")
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"lacks {name.removesuffix('.index.json')}"):
        drafting_model(folder, "en")


def test_a_folders_fingerprint_follows_its_weights(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert drafting_model(copy, "en").fingerprint == drafting_model(folder, "en").fingerprint
    (copy / "model-2.safetensors").write_bytes(save({"w2": np.zeros(3)}))
    assert drafting_model(copy, "en").fingerprint != drafting_model(folder, "en").fingerprint


@pytest.mark.parametrize(
    ("size", "letter", "knows", "lacks"), [(8193, "ж", "mixed", "ja"), (1025, "a", "en", "es")]
)
def test_a_parakeet_knows_its_own_languages(folder, size, letter, knows, lacks):
    config = {"model_type": "parakeet_tdt", "vocab_size": size}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": [letter, "▁"]}}))
    assert drafting_model(folder, knows).language == knows
    with pytest.raises(LanguageError):
        drafting_model(folder, lacks)


def test_the_default_follows_the_language():
    names = list(map(default_model_name, ["en", "Spanish", "pt-BR", "ja", "mixed"]))
    assert names == [PARAKEET, PARAKEET, PARAKEET, WHISPER, WHISPER]


def test_what_only_sphinx_does_says_so(hub, folder, tmp_path):
    table = tmp_path / "typed.tsv"
    table.write_text("worker\ttime\tword\nann\t1\thello\n")
    for model in (folder, NAME):
        for command in (
            ["transcribe", RECORDING, "--quick"],
            ["adapt", table, "--audio", tmp_path, "-o", tmp_path / "out", "--per-speaker"],
        ):
            with pytest.raises(InputError, match="takes only a Sphinx model"):
                run(*command, "--model", model)
    assert rows_of(run("caption", table, "--model", "sphinx").stdout)[0]["text"] == "hello"
    assert hub.requests == []


def test_choosing_a_model_imports_nothing_heavy(folder):
    script = """
import sys
import crowdscribe.cli.transcription
from crowdscribe.engines.registry import drafting_model
drafting_model(sys.argv[1], "en").fingerprint
print({"torch", "transformers", "onnxruntime", "huggingface_hub"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"


def test_the_runtime_keeps_no_id_of_the_machine_and_queues_no_report(tmp_path):
    home = {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[3])}
    subprocess.run([sys.executable, "-c", "import crowdscribe, onnxruntime"], env=home, check=True)
    assert list(tmp_path.iterdir()) == []
