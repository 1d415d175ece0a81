"""Reads a shell script as the commands that it would run. Nothing here runs one."""
