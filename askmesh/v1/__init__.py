"""Stubs generated from protos/askmesh/v1 by `make stubs`."""
