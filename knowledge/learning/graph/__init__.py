"""From a user's statements to a graph, and all that can be learnt of it with no labels."""
