"""What a perfect little LLM would reply to the extractor and to the judge."""

import json

from factcheck.text.terms import terms_of


def reply_to(data):
    if isinstance(data, dict):
        subject, relation, value = data["sentence"].rstrip(".").partition(" was born in ")
        marks = {"negated": False, "modality": "", "attribution": ""}
        triples = (
            [(subject, relation.strip(), value), (subject, "lives in", "Atlantis")]
            if relation
            else []
        )
        rows = [
            dict(zip(("subject", "relation", "object"), triple, strict=True)) | marks
            for triple in triples
        ]
        return {"entities": [], "same_entity": [], "triples": rows}
    verdicts = []
    for sentence in data:
        said = set(terms_of(sentence["sentence"]))
        cited = [each["id"] for each in sentence["evidence"] if said <= set(terms_of(each["text"]))]
        verdict = "supported" if cited else "unsupported"
        verdicts += [
            {"claim": claim["id"], "evidence": cited, "verdict": verdict}
            for claim in sentence["claims"]
        ]
    return {"verdicts": verdicts}


def scripted(prompt):
    return json.dumps(reply_to(json.loads(prompt.rpartition("\n\n")[2])))


def over_http(request):
    return json.dumps(reply_to(json.loads(request["messages"][-1]["content"])))
