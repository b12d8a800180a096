"""Scores replies, compares configurations and checks replacement services."""
