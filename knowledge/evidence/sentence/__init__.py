"""What a candidate's own text says of it."""
