"""What an older result stored as a finished sentence."""

WORDING = {"text": "{text}"}
