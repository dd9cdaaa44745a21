"""The study of MEPAR-Miner."""
