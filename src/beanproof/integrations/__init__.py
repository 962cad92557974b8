"""Thin front ends for other tools. Each imports its library only when it is used."""
