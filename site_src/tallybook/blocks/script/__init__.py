"""The `script` block."""
