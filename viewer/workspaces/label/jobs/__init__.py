"""What this workspace has the worker do."""
