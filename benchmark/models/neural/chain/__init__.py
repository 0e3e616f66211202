"""`bilstm-crf` and `idcnn-crf`: our own networks, with a linear-chain CRF on top."""
