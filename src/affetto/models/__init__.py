"""Static regressors, sequence models, tuning and the saved-model format."""
