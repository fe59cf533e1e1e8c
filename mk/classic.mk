# The classic programs.
