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
