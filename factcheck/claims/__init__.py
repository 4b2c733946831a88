"""Finding what a response asserts, so that no word of it is left out."""
