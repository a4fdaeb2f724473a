"""Entities, facts, insights and the six memories."""
