"""How a text links the two arguments of a triple: the compiled core of the quick check."""
