"""The `roc`, `pr` and `tradeoff` blocks."""
