"""Tests a replacement service against what the protos promise."""
