"""Each folder is one kind of evidence. It gives features and findings, and decides nothing."""
