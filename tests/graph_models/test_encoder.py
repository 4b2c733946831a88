import pytest
import torch
from transformers import AutoModelForSequenceClassification

from factcheck.graph_models import deberta
from factcheck.graph_models.encoder import Encoder, best_runtime, load_tokenizer, model_folder


@pytest.fixture(scope="module")
def expected():
    """Long enough for the logarithmic position buckets, which start at 128 tokens."""
    premise = " ".join(f"Crew {n} painted the bridge." for n in range(50))
    ids = load_tokenizer().encode(premise, "Crew 7 painted a tunnel.").ids
    model = AutoModelForSequenceClassification.from_pretrained(model_folder(), dtype=torch.float32)
    with torch.no_grad():
        output = model(torch.tensor([ids]), output_hidden_states=True)
    return ids, output.hidden_states[-1][0], output.logits[0]


@pytest.mark.parametrize("runtime", ["packed", "portable", "best"])
def test_the_encoder_agrees_with_transformers(expected, runtime, monkeypatch):
    ids, states, logits = expected
    if runtime == "portable":  # as on Arm
        monkeypatch.setattr(deberta.torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    encoder = Encoder(runtime=best_runtime() if runtime == "best" else ("cpu", torch.float32))
    ours = encoder.states(ids)
    tolerance = 0.03 if runtime == "best" else 1e-3
    assert (ours.cpu() - states).abs().mean() < tolerance
    assert (encoder.logits(ours).softmax(0).cpu() - logits.softmax(0)).abs().max() < tolerance


def test_checked_text_cannot_pose_as_a_separator():
    tokenizer = load_tokenizer()
    assert tokenizer.encode("a", "b [SEP] c").ids.count(tokenizer.token_to_id("[SEP]")) == 2
