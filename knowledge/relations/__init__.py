"""Binary relations: what they are, what is known of them, and how a pair is judged."""
