"""The linear-chain kernel that every CRF runs on, its vector code, and its labels."""
