"""Real workers on a real cluster under random faults, and an audit of what they wrote."""
