"""Whole studies from plan files."""
