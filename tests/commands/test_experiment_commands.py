"""register-model and experiment, on a data folder that does not exist yet."""

import json
import os

from crowdscribe.formats.tables.writer import tsv_lines

SITE_SETTINGS = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "S3_", "CROWDSCRIBE_")


def test_a_spanish_project_from_registering_its_model_to_its_table(cli, real_data, tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(SITE_SETTINGS)}
    environment["CROWDSCRIBE_DRAFTING_MODEL"] = "off"
    site = {"env": environment | {"CROWDSCRIBE_DATA_DIR": str(tmp_path / "new")}}
    lines = (real_data / "spanish" / "gold.tsv").read_text(encoding="utf-8").splitlines()[1:5]
    rows = [(line.split("\t")[0], "script", line.split("\t")[2]) for line in lines]
    table = tmp_path / "answers.tsv"
    table.write_text("".join(tsv_lines(("clip", "worker", "text"), rows)), "utf-8")

    refused = cli("register-model", real_data / "spanish", "--language", "es", **site)
    assert refused.returncode == 1 and "holds no Sphinx acoustic model" in refused.stderr
    for command in (
        ("register-model", real_data / "models" / "es-ptm", "--language", "es"),
        (
            "import",
            "prompts",
            table,
            "--audio",
            real_data / "spanish" / "audio",
            "--language",
            "es",
        ),
        ("experiment", "prompts", "--json"),
    ):
        result = cli(*command, **site)
        assert result.returncode == 0, result.stderr
    printed = json.loads(result.stdout)
    assert [row["system"] for row in printed["rows"]] == ["baseline", "rover", "weighted", "best"]
    assert all(row["wer_low"] <= row["wer"] <= row["wer_high"] for row in printed["rows"])
    assert printed["reference"] == "the plain ROVER consensus"
