"""Random programs whose kernels follow the pointers in mapped objects."""
