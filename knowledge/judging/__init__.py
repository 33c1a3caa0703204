"""The stages in order, and the one policy that turns their evidence into verdicts."""
