"""The small types that every other package shares."""
