"""The `strip` block."""
