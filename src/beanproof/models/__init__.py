"""Inference: the text encoder and language models."""
