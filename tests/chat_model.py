"""A small, real chat model."""

from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def _load():
    return AutoTokenizer.from_pretrained(NAME), AutoModelForCausalLM.from_pretrained(
        NAME, dtype=torch.float32
    )


def complete(messages):
    tokenizer, model = _load()
    inputs = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    output = model.generate(**inputs, max_new_tokens=48, do_sample=False)
    return tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
