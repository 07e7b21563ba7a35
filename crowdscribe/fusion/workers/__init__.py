"""How far to trust each worker and each answer."""
