"""Kedro wiring and thin nodes. Each stage is written once and instantiated per corpus."""
