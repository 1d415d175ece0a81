"""Chooses the skills for each turn, and holds the opt-in gates that make the model look before it acts."""
