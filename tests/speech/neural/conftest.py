import string

import pytest

from crowdscribe.engines.registry import drafting_model

TINY = "openai/whisper-tiny"
PIECES = [
    *("<unk>", "<pad>", "▁", ".", "ж", "▁ж", "ñ"),
    *string.ascii_lowercase[:8],
    *(f"▁{letter}" for letter in "abcdAB"),
    "<blank>",
]


@pytest.fixture(scope="session")
def whisper():
    return drafting_model(TINY, "en")


@pytest.fixture(scope="session")
def stock_parakeet():
    """A tiny one with random weights, as `transformers` runs it."""
    import torch
    from transformers import ParakeetForTDT, ParakeetTDTConfig

    torch.manual_seed(3)
    blank = len(PIECES) - 1
    encoder = {
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_mel_bins": 80,
        "subsampling_conv_channels": 8,
    }
    config = ParakeetTDTConfig(
        encoder_config=encoder,
        vocab_size=len(PIECES),
        blank_token_id=blank,
        pad_token_id=1,
        decoder_hidden_size=16,
    )
    model = ParakeetForTDT(config).eval().requires_grad_(False)
    for name, weights in model.named_parameters():  # Its own are so small that nothing varies.
        if "norm" not in name:
            weights.normal_(0, 1.5 / weights[0].numel() ** 0.5 if weights.ndim > 1 else 0.1)
    for name, statistics in model.named_buffers():
        if "running" in name:
            statistics.uniform_(0.5, 1.5)
    model.decoder.embedding.weight *= 5
    model.decoder.decoder_projector.weight *= 5
    logits = model(
        torch.randn(1, 400, 80), decoder_input_ids=torch.arange(len(PIECES))[None]
    ).logits
    model.joint.head.bias -= logits.mean((0, 1, 2))  # No token is a favourite.
    model.joint.head.bias[blank] += 1.5 * logits.std((0, 1, 2)).mean()
    model.joint.head.bias[:2] -= 100  # A trained one writes neither.
    model.joint.head.bias[len(PIECES)] -= 1  # nor stands still for long
    model.generation_config.decoder_start_token_id = blank
    model.generation_config.suppress_tokens = list(range(len(PIECES), len(PIECES) + 5))
    return model


@pytest.fixture(scope="session")
def parakeet_folder(stock_parakeet, tmp_path_factory):
    """Its weights are in several files."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import ParakeetFeatureExtractor

    folder = tmp_path_factory.mktemp("parakeet")
    stock_parakeet.save_pretrained(folder, max_shard_size="100KB")
    ParakeetFeatureExtractor().save_pretrained(folder)
    merges = [("▁", piece[1:]) for piece in PIECES if piece[0] == "▁" and piece[1:] in PIECES]
    tokenizer = Tokenizer(
        models.BPE({p: n for n, p in enumerate(PIECES)}, merges, unk_token="<unk>")
    )
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.add_special_tokens(["<unk>", "<pad>", "<blank>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
