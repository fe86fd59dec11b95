"""The `quiz` block."""
