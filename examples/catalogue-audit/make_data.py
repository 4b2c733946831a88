"""Invent a shop's catalogue and a description of each product: `python make_data.py FOLDER`.

It writes the catalogue as a spreadsheet export and as RDF. One description in ten has a planted
error, which `gold` records so that `factcheck eval` can count what was found.
"""

import csv
import json
import random
import re
import sys
from itertools import product
from pathlib import Path

NAMES = """Alder Brisa Corvo Dunlin Elmet Farrow Garnock Hollin Isla Jarrah Kestrel Lomond Marlow
Norra Orkney Pendle Quarrel Rannoch Selkie Tamar Ullin Verity Wexford Yarrow Zennor""".split()
LINES = "Classic Compact Studio Nova Heritage".split()
KINDS = "Desk Bookcase Sideboard Stool Bench Wardrobe Cot Mirror".split()
CHOICES = {
    "Material": "oak walnut pine bamboo steel rattan".split(),
    "Colour": "black white green red blue grey".split(),
    "Made in": "Portugal Poland Vietnam Denmark Italy Lithuania".split(),
    "Warranty (years)": [2, 3, 5, 10],
    "Price (£)": range(39, 900, 10),
    "Weight (kg)": [tenths / 10 for tenths in range(35, 600, 7)],
    "Width (cm)": range(40, 220, 5),
    "Assembly required": ["yes", "no"],
}
OPENINGS = [
    "The {name} is made of {Material} and comes in {Colour}.",
    "Meet the {name}, crafted from {Material} with a {Colour} finish.",
    "Built from {Material}, the {name} is available in {Colour}.",
]
DETAILS = [
    ["It weighs {Weight} kg and is {Width} cm wide.", "It measures {Width} cm across."],
    ["It is made in {Made}.", "Each one is manufactured in {Made}."],
    ["It costs £{Price}.", "Priced at £{Price}, it is backed by a {Warranty}-year warranty."],
    ["It {Assembly}."],
]
ASSEMBLY = {"yes": "requires assembly", "no": "needs no assembly"}
INVENTED = ["It is fully waterproof.", "It won a design award.", "Delivery is free."]


def describe(item, chance):
    template = " ".join(map(chance.choice, [OPENINGS, *chance.sample(DETAILS, 2)]))
    values = {column.split()[0]: item[column] for column in CHOICES}
    wrong = chance.choice([*re.findall(r"{([A-Z]\w+)}", template), "Extra"])
    if chance.random() >= 0.1:
        wrong = None
    elif wrong == "Extra":
        template += f" [[{chance.choice(INVENTED)}]]"
    else:
        (options,) = (CHOICES[column] for column in CHOICES if column.startswith(wrong))
        values[wrong] = chance.choice([option for option in options if option != values[wrong]])
        template = template.replace(f"{{{wrong}}}", f"[[{{{wrong}}}]]")
    values["Assembly"] = ASSEMBLY[values["Assembly"]]
    marked = template.format(name=item["Product name"], **values)
    spans = [{"start": marked.index("[["), "end": marked.index("]]") - 2}] if wrong else []
    text = marked.replace("[[", "").replace("]]", "")
    return {
        "id": item["SKU"],
        "response": text,
        "gold": {"hallucinated": bool(wrong), "spans": spans},
    }


def turtle(item):
    return f"""
shop:{item["SKU"]} a schema:Product ; schema:name "{item["Product name"]}" ;
    schema:sku "{item["SKU"]}" ; schema:material "{item["Material"]}" ;
    schema:color "{item["Colour"]}" ; schema:countryOfOrigin "{item["Made in"]}" ;
    schema:weight [ schema:value {item["Weight (kg)"]} ; schema:unitText "kg" ] ;
    schema:width [ schema:value {item["Width (cm)"]} ; schema:unitCode "CMT" ] ;
    schema:offers [ a schema:Offer ;
        schema:price {item["Price (£)"]} ; schema:priceCurrency "GBP" ] ;
    shop:warrantyYears {item["Warranty (years)"]} ;
    shop:assemblyRequired {json.dumps(item["Assembly required"] == "yes")} .
"""


def main(folder):
    chance = random.Random(1)
    items = [
        {"SKU": f"FN-{10001 + number}", "Product name": " ".join(words)}
        | {column: chance.choice(options) for column, options in CHOICES.items()}
        for number, words in enumerate(product(NAMES, LINES, KINDS))
    ]
    folder.mkdir(parents=True, exist_ok=True)
    # As a European spreadsheet saves it: a title, semicolons and decimal commas.
    with (folder / "catalogue.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [[str(cell).replace(".", ",") for cell in item.values()] for item in items]
        csv.writer(file, delimiter=";").writerows([["Spring catalogue"], [], items[0], *rows])
    prefixes = "@prefix schema: <https://schema.org/> .\n@prefix shop: <https://example.com/> .\n"
    (folder / "catalogue.ttl").write_text(prefixes + "".join(map(turtle, items)), "utf-8")
    lines = (json.dumps(describe(item, chance)) + "\n" for item in chance.sample(items, len(items)))
    (folder / "descriptions.jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
