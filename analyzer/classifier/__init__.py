"""The classifier: ranks causes for a message by its words. `model` scores; `training` alone needs scikit-learn."""
