"""Tables and figures for a user's paper, and the Yorùbá study."""
