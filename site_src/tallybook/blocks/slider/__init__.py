"""The `slider` block."""
