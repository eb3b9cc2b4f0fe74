"""Agreement statistics, cleaning steps and rater effects."""
