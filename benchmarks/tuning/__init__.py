"""Fine-tuning the neural recognisers."""
