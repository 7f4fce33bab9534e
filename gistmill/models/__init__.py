"""What the trained models share: the multilayer perceptron and weight files."""
