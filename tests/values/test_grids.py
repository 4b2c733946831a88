from factcheck.references.passages import passage_facts

TABLE = """|  | Year ended June 30, |  |
| --- | --- | --- |
|  | 2031 | 2030 |
| Results: |  |  |
| Net income (loss) | $(42) | 1,310 |
| Earnings per share | 0.40 | — |
| Margin | (8)% | 3 % |

Amounts are in thousands of dollars, except per share."""


def test_a_cell_is_read_under_its_headers_with_its_sign_and_scale():
    facts = [fact for fact in passage_facts(TABLE, "report") if fact.row]
    assert [fact.reading for fact in facts] == [
        "Net income (loss); 2031: -$42 thousand; 2030: $1,310 thousand",
        "Earnings per share; 2031: 0.40",
        "Margin; 2031: -8%; 2030: 3%",
    ]
    assert {fact.lead for fact in facts} == {"Year ended June 30,: Results"}
    assert all(TABLE[slice(*fact.span)] == fact.text for fact in facts)


def test_a_table_of_words_keeps_every_row():
    table = "| | Basic | Pro |\n|---|---|---|\n| Support | email | phone |\n| Seats | 1 | 5 |"
    assert [fact.reading for fact in passage_facts(table, "plans")] == [
        "Support; Basic: email; Pro: phone",
        "Seats; Basic: 1; Pro: 5",
    ]


NOTED = """Figures are in thousands of Canadian dollars. A yard was sold. A crane was bought.

| | 2031 | Plan |
|---|---|---|
| Repairs (a) | 6,850 | about 900 |
| Scrap (% of output) | 3.9 | 2.5 |

(a) Includes $4,100 for hulls and a $900,000 grant, or $0.13 a share. A visit costs $40."""


def test_a_scale_reaches_past_other_sentences_to_hedged_cells_and_footnotes():
    assert [fact.reading for fact in passage_facts(NOTED, "report")][3:] == [
        "Repairs (a); 2031: $6,850 thousand; Plan: about $900 thousand",
        "Scrap (% of output); 2031: 3.9%; Plan: 2.5%",
        "(a) Includes $4,100 ($4,100 thousand) for hulls and a $900,000 grant, or $0.13 a share.",
        "A visit costs $40.",
    ]
