"""Şeker and Amasyalı's study of ensemble self-training, rerun."""
