"""Exchanging records with other machines, through a stock FalkorDB."""
