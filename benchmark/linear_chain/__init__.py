"""The linear-chain kernel that every CRF runs on, its vector code, labels and feature look-up."""
