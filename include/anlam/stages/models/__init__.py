"""The stages of model_training."""
