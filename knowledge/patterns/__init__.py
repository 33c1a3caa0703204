"""Surface patterns: text as units, matching, alignment, and CEPRA."""
