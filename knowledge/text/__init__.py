"""English text: spelling, keys, word classes and tagging."""
