"""The `rows` block."""
