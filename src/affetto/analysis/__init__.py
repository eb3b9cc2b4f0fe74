"""The trained product: files in, emotions out; search."""
