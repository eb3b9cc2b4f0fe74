"""The experiments on boundaries (thesis chapters 5 and 6)."""
