"""The study of co-training for active learning (CEAL, CoActive, SSLCA), rerun."""
