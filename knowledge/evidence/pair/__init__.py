"""A pair's types, and what the corpus says of it: Algorithm 2 of the AIC paper."""
