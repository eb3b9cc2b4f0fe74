"""Feature sets behind one interface, and their cache."""
