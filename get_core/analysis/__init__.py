"""Predict, record, check symmetries and export."""
