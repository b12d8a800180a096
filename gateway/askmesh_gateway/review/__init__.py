"""Feedback on replies, and the review of warrants."""
