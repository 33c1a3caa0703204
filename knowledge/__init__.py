"""All that is known, and how it scores."""
