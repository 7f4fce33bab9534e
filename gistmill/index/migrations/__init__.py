"""Migrations of stored indexes from each released format to the current one."""
