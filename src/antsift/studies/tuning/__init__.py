"""The factorial study of a colony's settings."""
