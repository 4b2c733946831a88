"""From a scorer's probabilities to claims, by rules that hold whichever scorer is used."""
