"""Whether an entity resembles a class's members: Algorithm 1 of the AIC paper."""
