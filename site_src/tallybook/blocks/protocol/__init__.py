"""The `protocol` block."""
