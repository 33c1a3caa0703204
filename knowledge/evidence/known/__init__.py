"""What the known facts say of a pair."""
