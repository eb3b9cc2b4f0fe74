"""The Corpus tables, a reader per public data set, and the demo generator."""
