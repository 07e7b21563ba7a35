"""Paying people only where they help: the audit, the launch of a batch, and what it gained."""
