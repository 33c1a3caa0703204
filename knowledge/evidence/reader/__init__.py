"""A pretrained entailment model, for the texts that the quick check leaves open."""
