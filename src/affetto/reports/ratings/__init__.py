"""The report on a corpus's ratings: what cleaning did, agreement, and listener effects."""
