"""The `lab` block."""
