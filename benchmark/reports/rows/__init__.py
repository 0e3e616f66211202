"""Finding stored rows, and lining them up."""
