"""Settling the queue a payee at a time, and changing what is booked."""
