"""Tiny BART models in the layouts of REBEL and amrlib, taught one sentence by heart."""

import json

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BartConfig, BartForConditionalGeneration, PreTrainedTokenizerFast

SENTENCE = "Mira Solberg was born in Bergen."
REBEL_OUTPUT = (
    "<triplet> Mira Solberg <subj> Bergen <obj> place of birth "
    "<subj> Bergen <obj> place of death <subj> Norway <obj> country"
)
AMR_OUTPUT = (
    '( bear-02 :ARG1 ( person :name ( name :op1 "Mira" :op2 "Solberg" ) ) '
    ':location ( city :name ( name_1 :op1 "Bergen" ) ) )'
)


def rebel(folder):
    return _build(folder, REBEL_OUTPUT, ("<triplet>", "<subj>", "<obj>"))


def amr(folder):
    return _build(folder, AMR_OUTPUT)


def _build(folder, output, marks=()):
    words = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *f"{SENTENCE} {output}".split()])
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    core.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=core, additional_special_tokens=list(marks), **special
    )
    torch.manual_seed(0)
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    }
    settings = {
        "parse_amr": {"model_name_or_path": str(folder), "max_in_len": 100, "max_out_len": 100}
    }
    model = BartForConditionalGeneration(
        BartConfig(
            vocab_size=len(words), d_model=48, dropout=0.0, task_specific_params=settings, **sizes
        )
    )
    inputs, labels = (
        tokenizer(text, return_tensors="pt")["input_ids"] for text in (SENTENCE, output)
    )
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # at this size, more only wait for each other
    for _ in range(150):
        optimizer.zero_grad()
        model(inputs, labels=labels).loss.backward()
        optimizer.step()
    torch.set_num_threads(threads)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    about = {
        "model_type": "stog",
        "inference_module": ".parse_xfm.inference",
        "inference_class": "Inference",
        "model_fn": "model.safetensors",
    }
    (folder / "amrlib_meta.json").write_text(json.dumps(about))
    return folder
