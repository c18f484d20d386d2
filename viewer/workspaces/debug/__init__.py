"""The workspace for debugging a trained model."""
