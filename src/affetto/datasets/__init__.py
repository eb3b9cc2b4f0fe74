"""Kedro datasets. Each writes its file whole or not at all."""
