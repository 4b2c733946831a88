"""Reading text: sentences, markup, terms and what is not a claim."""
