"""The `compare` block."""
