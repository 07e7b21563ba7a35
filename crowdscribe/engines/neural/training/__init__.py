"""Fine-tuning: low-rank adapters on the top of a frozen model."""
