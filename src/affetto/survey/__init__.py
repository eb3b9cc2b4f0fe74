"""The web application that collects ratings."""
