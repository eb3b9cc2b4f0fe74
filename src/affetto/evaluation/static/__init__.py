"""The experiments on values per clip (thesis chapter 3)."""
