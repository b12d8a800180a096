"""The library that every askmesh process shares."""
