"""The `paired` block."""
