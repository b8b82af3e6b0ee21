"""Probabilities from models, on integer codes and float arrays."""
