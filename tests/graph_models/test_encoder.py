import os
import subprocess
import sys
import time
from threading import get_ident

import pytest
import torch
from transformers import AutoModelForSequenceClassification

from factcheck import SettingsError
from factcheck.graph_models import linear, runtime, workers
from factcheck.graph_models.deberta import through
from factcheck.graph_models.encoder import Encoder, load_tokenizer, model_folder
from factcheck.graph_models.in_step import in_step
from factcheck.graph_models.runtime import Runtime, best_runtime

needs_bytes = pytest.mark.skipif(not best_runtime().eight_bit, reason="needs an x86 CPU")


@pytest.fixture(scope="module", params=[3, 30, 70])
def expected(request):
    """Past the logarithmic position buckets, which start at 128 tokens, and past our tables."""
    premise = " ".join(f"Crew {n} painted the bridge." for n in range(request.param))
    ids = load_tokenizer().encode(premise, "Crew 2 painted a tunnel.").ids
    model = AutoModelForSequenceClassification.from_pretrained(model_folder(), dtype=torch.float32)
    with torch.no_grad():
        output = model(torch.tensor([ids]), output_hidden_states=True)
    return ids, output.hidden_states[-1][0], output.logits[0]


@pytest.mark.parametrize("kind", ["packed", "portable", "best"])
def test_the_encoder_agrees_with_transformers(expected, kind, monkeypatch):
    ids, states, logits = expected
    if kind == "portable":  # as on Arm
        monkeypatch.setattr(runtime, "_frozen", {})
        monkeypatch.setattr(linear, "packs", lambda dtype: False)
    encoder = Encoder(runtime=best_runtime() if kind == "best" else Runtime())
    ours = encoder.states([ids])[0]
    tolerance = 0.1 if kind == "best" else 1e-3
    assert (ours.cpu() - states).abs().mean() < tolerance
    assert (encoder.logits(ours).cpu() - logits).abs().max() < 5 * tolerance


ON_ANOTHER_CPU = """
from factcheck.graph_models.encoder import Encoder, load_tokenizer
encoder = Encoder()
ids = load_tokenizer().encode("Crew 2 painted the bridge.", "Crew 2 painted a tunnel.").ids
print(encoder.fingerprint.split(maxsplit=1)[1], float(encoder.logits(encoder.states([ids])[0])[0]))
"""


@needs_bytes
def test_a_cpu_without_vnni_multiplies_bytes_too():
    limits = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    command = [sys.executable, "-c", ON_ANOTHER_CPU]
    *kind, logit = subprocess.check_output(command, env=os.environ | limits, text=True).split()
    encoder = Encoder(runtime=Runtime())
    ids = load_tokenizer().encode("Crew 2 painted the bridge.", "Crew 2 painted a tunnel.").ids
    assert kind == ["int8", "float32"]
    assert float(logit) == pytest.approx(
        float(encoder.logits(encoder.states([ids])[0])[0]), abs=0.5
    )


def gone(*arguments):
    raise AttributeError("no such operator")


@pytest.mark.parametrize("operator", [gone, lambda *arguments: torch.zeros(64, 64)])
def test_the_public_path_takes_over_from_a_private_operator_that_is_gone_or_changed(
    operator, monkeypatch
):
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", operator, raising=False)
    monkeypatch.setattr(torch.ops.onednn, "qlinear_prepack", operator, raising=False)
    monkeypatch.setattr(linear, "packs", linear.packs.__wrapped__)
    assert runtime._fast_cpu_runtime.__wrapped__() == Runtime()
    weight, bias, states = torch.randn(8, 8), torch.randn(8), torch.randn(3, 8)
    mapped = linear.Linear(weight, bias, torch.float32)(states)
    assert torch.allclose(mapped, states @ weight.T + bias, atol=1e-5)


@needs_bytes
def test_the_conversion_is_cached_and_the_cache_is_never_needed(tmp_path, monkeypatch):
    ids = load_tokenizer().encode("It rained.", "It was wet.").ids
    monkeypatch.setattr(runtime, "cache_folder", lambda: tmp_path / "cache")

    def states():
        monkeypatch.setattr(runtime, "_frozen", {})  # as in a new process
        return Encoder(layers=2).states([ids])[0]

    unwritable = states()
    (tmp_path / "cache").mkdir()
    states()
    (cached,) = (tmp_path / "cache").glob("*.safetensors")
    size = cached.stat().st_size
    for has_checksum in (True, False):
        os.truncate(cached, size // 2)
        os.truncate(cached, size)  # it still opens, and half of it is zeros
        if not has_checksum:
            cached.with_suffix(".sha256").unlink()
        assert torch.equal(states(), unwritable)
    monkeypatch.delattr(runtime, "quantise")
    assert torch.equal(states(), unwritable)


def test_full_precision_can_be_asked_for(monkeypatch):
    monkeypatch.setenv("FACTCHECK_PRECISION", "full")
    assert str(best_runtime()) == "float32"
    monkeypatch.setenv("FACTCHECK_PRECISION", "double")
    with pytest.raises(SettingsError, match="fast or full"):
        best_runtime()


def test_checked_text_cannot_pose_as_a_separator():
    tokenizer = load_tokenizer()
    assert tokenizer.encode("a", "b [SEP] c").ids.count(tokenizer.token_to_id("[SEP]")) == 2


def test_threads_stay_within_the_cpu_limit(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 1)
    monkeypatch.setattr(workers, "thread_count", workers.thread_count.__wrapped__)
    with workers._pool.__wrapped__(0) as pool:
        assert len(set(pool.map(lambda _: time.sleep(0.01) or get_ident(), range(8)))) == 1


def crews(count):
    premise = " ".join(f"Crew {n} painted the bridge." for n in range(count))
    return load_tokenizer().encode(
        f"{premise} Ada owns a red kayak. {premise}", "Ada's kayak is red."
    )


@needs_bytes
def test_a_pairs_states_are_the_same_in_any_pack():
    encoder, pairs = Encoder(), [crews(count).ids for count in (0, 1, 19, 2)]
    packed = workers.on_all_cores(encoder.states, [pairs])[0]
    alone = workers.on_all_cores(lambda ids: encoder.states([ids])[0], pairs)
    assert all(map(torch.equal, packed, alone))


@needs_bytes
@pytest.mark.parametrize("counts", [(4,), (30,), (0, 1, 19, 2), (9, 11, 10)])
def test_a_pairs_states_are_the_same_when_the_cores_share_it(counts):
    layers, pairs = Encoder(layers=2).layers, [torch.randn(13 * n + 9, 768) for n in counts]
    alone = workers.on_all_cores(lambda pair: through(layers, [pair])[0], pairs)
    assert all(map(torch.equal, in_step(layers, pairs), alone))


def test_packs_keep_the_order_and_the_limit():
    sizes = [5, 40, 7, 300, 9, 60, 3]
    packs = workers.in_packs(lambda pack: [(each, pack) for each in pack], sizes, int, 64)
    assert [each for each, _ in packs] == sizes
    assert all(sum(pack) <= 64 or len(pack) == 1 for _, pack in packs)
    assert any(len(pack) > 1 for _, pack in packs)
