"""Users' documents become passages in a full-text index."""
