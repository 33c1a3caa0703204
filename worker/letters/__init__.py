"""Dead letters: which are still waiting, and a second try at them."""
