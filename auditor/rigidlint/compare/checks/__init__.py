"""One module for each thing that `diff` compares. None of them changes the pairing."""
