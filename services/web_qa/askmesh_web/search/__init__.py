"""Where passages come from: the local index, and outside search services."""
