"""The parts of scripts/reproduce.py and scripts/download_corpora.py."""
