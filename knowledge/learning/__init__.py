"""All that a build works out from its sources."""
