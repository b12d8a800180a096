"""The gateway: routes a question and merges the answers."""
