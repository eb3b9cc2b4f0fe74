"""Models of emotion over time: features every half second in, a curve per target out."""
